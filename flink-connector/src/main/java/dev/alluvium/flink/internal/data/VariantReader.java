package dev.alluvium.flink.internal.data;

import org.apache.flink.types.variant.BinaryVariant;
import org.apache.flink.types.variant.Variant;

/** Keeps Flink's variant class, which is internal to Flink and new in 2.1, in one place. */
final class VariantReader {
  private VariantReader() {}

  static Variant read(BoundColumn column, int row) {
    return new BinaryVariant(
        column.children[0].bytes.copy(row), column.children[1].bytes.copy(row));
  }
}
