package dev.alluvium.parquet.internal.read.page;

import dev.alluvium.parquet.internal.read.encoding.ByteRange;

/** The distinct values of a chunk, in the plain encoding. */
public record DictionaryPage(int size, ByteRange values) {}
