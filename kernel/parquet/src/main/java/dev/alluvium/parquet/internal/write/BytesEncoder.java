package dev.alluvium.parquet.internal.write;

import dev.alluvium.kernel.data.ColumnData;
import java.util.Arrays;

/** Encodes strings and binaries. */
final class BytesEncoder extends DictionaryEncoder<BytesDictionary> {
  private BytesRange range = new BytesRange();

  /** By id: whether the bounds of the open page cover the entry, so that it is compared once. */
  private boolean[] inRange = new boolean[0];

  BytesEncoder() {
    super(new BytesDictionary());
  }

  @Override
  public void add(ColumnData column, int[] rows, int count) {
    if (open == null) {
      addPlain((ColumnData.Bytes) column, rows, count);
    } else {
      addIds(open, (ColumnData.Bytes) column, rows, count);
    }
    range.detach();
  }

  @Override
  public Bounds pageBounds() {
    return range.bounds();
  }

  @Override
  void startPage() {
    range = new BytesRange();
    inRange = new boolean[0];
  }

  @Override
  public long heapBytes() {
    return super.heapBytes() + inRange.length + range.heapBytes();
  }

  private void addPlain(ColumnData.Bytes column, int[] rows, int count) {
    for (int i = 0; i < count; i++) {
      int row = rows[i];
      byte[] buffer = column.buffer(row);
      int start = column.start(row);
      int length = column.length(row);
      plain.writeWithLength(buffer, start, length);
      range.include(buffer, start, length);
    }
  }

  private void addIds(BytesDictionary dictionary, ColumnData.Bytes column, int[] rows, int count) {
    int first = ids.extend(count);
    int[] target = ids.array();
    long bytes = (long) count * Integer.BYTES;
    for (int i = 0; i < count; i++) {
      int row = rows[i];
      byte[] buffer = column.buffer(row);
      int start = column.start(row);
      int length = column.length(row);
      int id = dictionary.idOf(buffer, start, length);
      target[first + i] = id;
      bytes += length;
      if (id >= inRange.length || !inRange[id]) {
        range.include(buffer, start, length);
        markInRange(id);
      }
    }
    bytesIfPlain += bytes;
  }

  private void markInRange(int id) {
    if (id >= inRange.length) {
      inRange = Arrays.copyOf(inRange, 2 * id + 8);
    }
    inRange[id] = true;
  }
}
