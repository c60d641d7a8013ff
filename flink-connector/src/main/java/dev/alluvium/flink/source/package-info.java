/** Reads a Delta table in a DataStream job. */
@NullMarked
package dev.alluvium.flink.source;

import org.jspecify.annotations.NullMarked;
