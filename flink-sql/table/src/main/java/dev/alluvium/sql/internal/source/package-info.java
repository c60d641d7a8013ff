/** Reading a Delta table in Flink SQL. */
@NullMarked
package dev.alluvium.sql.internal.source;

import org.jspecify.annotations.NullMarked;
