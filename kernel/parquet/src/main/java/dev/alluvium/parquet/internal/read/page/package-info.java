/** Streams a column chunk as decompressed pages, in bounded memory. */
@NullMarked
package dev.alluvium.parquet.internal.read.page;

import org.jspecify.annotations.NullMarked;
