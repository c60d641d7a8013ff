package dev.alluvium.flink.internal.data;

import org.apache.flink.table.data.ArrayData;
import org.apache.flink.table.data.MapData;

/** A view of a range of entries in an immutable batch. */
final class ColumnMap implements MapData {
  private final BoundColumn keys;
  private final BoundColumn values;
  private final int offset;
  private final int size;

  ColumnMap(BoundColumn keys, BoundColumn values, int offset, int size) {
    this.keys = keys;
    this.values = values;
    this.offset = offset;
    this.size = size;
  }

  @Override
  public int size() {
    return size;
  }

  @Override
  public ArrayData keyArray() {
    return new ColumnArray(keys, offset, size);
  }

  @Override
  public ArrayData valueArray() {
    return new ColumnArray(values, offset, size);
  }
}
