package dev.alluvium.kernel.internal.writer;

import dev.alluvium.kernel.data.ColumnData;
import dev.alluvium.kernel.data.Selection;
import dev.alluvium.kernel.types.StructField;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Numbers partitions from zero as they appear. It is an open-addressing table over one array of
 * keys, so a row costs no object and a partition only some tens of bytes.
 */
final class Partitions {
  private static final int FIRST_CAPACITY = 8;

  /** What sorting and routing rows keep elsewhere for each partition. */
  private static final int BYTES_ELSEWHERE = 16;

  private final PartitionKey key;
  private byte[] keys = new byte[0];
  private int[] starts = new int[FIRST_CAPACITY + 1];
  private int[] hashes = new int[FIRST_CAPACITY];

  /** Each slot holds a number plus one, or zero if it is free. */
  private int[] slots = new int[2 * FIRST_CAPACITY];

  private int size;

  Partitions(List<StructField> fields) {
    this.key = new PartitionKey(fields);
  }

  /** The partition of each selected row, by row. */
  int[] assign(List<ColumnData> columns, int batchSize, Selection rows) {
    int[] numbers = new int[batchSize];
    // Without partition columns every row is in partition zero, which the first row registers.
    int count = columns.isEmpty() ? Math.min(1, rows.count()) : rows.count();
    for (int i = 0; i < count; i++) {
      int row = rows.row(i);
      key.load(columns, row);
      numbers[row] = findOrAdd();
    }
    return numbers;
  }

  int size() {
    return size;
  }

  List<@Nullable Object> values(int number) {
    return key.decode(keys, starts[number]);
  }

  long heapBytes() {
    return keys.length
        + (long) Integer.BYTES * (starts.length + hashes.length + slots.length)
        + (long) BYTES_ELSEWHERE * size;
  }

  private int findOrAdd() {
    int hash = key.hash();
    for (int slot = home(hash); ; slot = (slot + 1) & (slots.length - 1)) {
      int number = slots[slot] - 1;
      if (number < 0) {
        return add(slot);
      }
      if (hashes[number] == hash
          && Arrays.equals(
              keys, starts[number], starts[number + 1], key.array(), 0, key.length())) {
        return number;
      }
    }
  }

  private int add(int slot) {
    key.decode(key.array(), 0); // Refuses a bad value now, before any row of its batch is taken.
    int end = Math.addExact(starts[size], key.length());
    if (end > keys.length) {
      keys = Arrays.copyOf(keys, Math.max(end, keys.length + keys.length / 2));
    }
    System.arraycopy(key.array(), 0, keys, starts[size], key.length());
    int number = size++;
    starts[size] = end;
    hashes[number] = key.hash();
    slots[slot] = number + 1;
    if (size == hashes.length) {
      grow();
    }
    return number;
  }

  private void grow() {
    starts = Arrays.copyOf(starts, 2 * size + 1);
    hashes = Arrays.copyOf(hashes, 2 * size);
    slots = new int[4 * size];
    for (int number = 0; number < size; number++) {
      int slot = home(hashes[number]);
      while (slots[slot] != 0) {
        slot = (slot + 1) & (slots.length - 1);
      }
      slots[slot] = number + 1;
    }
  }

  private int home(int hash) {
    return (hash * 0x9E3779B9) >>> Integer.numberOfLeadingZeros(slots.length - 1);
  }
}
