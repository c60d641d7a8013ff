/** Writing a Delta table in Flink SQL. */
@NullMarked
package dev.alluvium.sql.internal.sink;

import org.jspecify.annotations.NullMarked;
