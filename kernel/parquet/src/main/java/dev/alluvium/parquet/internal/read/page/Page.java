package dev.alluvium.parquet.internal.read.page;

import dev.alluvium.parquet.internal.read.encoding.ByteRange;
import dev.alluvium.parquet.internal.read.encoding.HybridDecoder;
import org.apache.parquet.format.Encoding;

/**
 * A decompressed data page, ready to be decoded once.
 *
 * @param entries the number of levels: one for each value, null and empty list
 * @param firstRow the rows of the row group that start before this page
 * @param rows the rows that start in this page
 */
public record Page(
    int entries,
    long firstRow,
    int rows,
    HybridDecoder repetitions,
    HybridDecoder definitions,
    Encoding encoding,
    ByteRange values) {

  public long endRow() {
    return firstRow + rows;
  }
}
