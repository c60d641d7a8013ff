/** The factory through which Flink SQL finds the connector. */
@NullMarked
package dev.alluvium.sql.internal.table;

import org.jspecify.annotations.NullMarked;
