package dev.alluvium.parquet.internal.read.prune;

/** The rows of a row group from {@code start} up to but excluding {@code end}. */
public record RowRange(long start, long end) {}
