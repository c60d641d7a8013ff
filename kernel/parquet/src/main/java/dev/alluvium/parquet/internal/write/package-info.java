/** Encodes batches into Parquet files, a column at a time. */
@NullMarked
package dev.alluvium.parquet.internal.write;

import org.jspecify.annotations.NullMarked;
