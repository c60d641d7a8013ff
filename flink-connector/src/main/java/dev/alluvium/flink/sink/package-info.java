/** Writes a stream of rows to a Delta table, exactly once. */
@NullMarked
package dev.alluvium.flink.sink;

import org.jspecify.annotations.NullMarked;
