/** A Parquet file's bytes, footer and stored schema. */
@NullMarked
package dev.alluvium.parquet.internal.read.file;

import org.jspecify.annotations.NullMarked;
