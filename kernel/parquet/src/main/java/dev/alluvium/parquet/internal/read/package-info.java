/** Reads slices of Parquet files as batches. */
@NullMarked
package dev.alluvium.parquet.internal.read;

import org.jspecify.annotations.NullMarked;
