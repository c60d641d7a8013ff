package dev.alluvium.parquet.internal.write;

import java.util.Arrays;

/** An open-addressing table of bit patterns. */
final class NumberDictionary implements Dictionary {
  private static final long MIX = 0x9E3779B97F4A7C15L;
  private static final int FIRST_SLOTS = 16;

  private final int width;
  private final ByteSink entries = new ByteSink();

  /** Each slot holds an id plus one, or zero if it is free. */
  private int[] slots = new int[FIRST_SLOTS];

  /** By id. Its length is the number of entries that the slots may take. */
  private long[] values = new long[FIRST_SLOTS / 4];

  private int size;

  NumberDictionary(int width) {
    this.width = width;
  }

  /** Stores the id of each value, adding those that are new. */
  void lookUp(long[] bits, int count, int[] ids, int firstId) {
    int done = 0;
    while (done < count) {
      done = lookUpUntilFull(bits, done, count, ids, firstId);
      if (done < count) {
        grow();
      }
    }
  }

  /** The table does not change its size in here, so the loop keeps it in registers. */
  private int lookUpUntilFull(long[] bits, int from, int count, int[] ids, int firstId) {
    int[] table = slots;
    long[] known = values;
    int mask = table.length - 1;
    int shift = Long.numberOfLeadingZeros(mask);
    for (int i = from; i < count; i++) {
      long value = bits[i];
      int slot = home(value, shift);
      int id = table[slot] - 1;
      while (id >= 0 && known[id] != value) {
        slot = (slot + 1) & mask;
        id = table[slot] - 1;
      }
      if (id < 0) {
        if (size == known.length) {
          return i;
        }
        id = size++;
        known[id] = value;
        table[slot] = id + 1;
        ByteSink.LONGS.set(entries.reserve(Long.BYTES), entries.size(), value);
        entries.resize(size * width);
      }
      ids[firstId + i] = id;
    }
    return count;
  }

  @Override
  public int size() {
    return size;
  }

  @Override
  public ByteSink entries() {
    return entries;
  }

  @Override
  public void copyEntry(int id, ByteSink target) {
    ByteSink.LONGS.set(target.reserve(Long.BYTES), target.size(), values[id]);
    target.resize(target.size() + width);
  }

  @Override
  public void seal() {
    slots = new int[0];
    values = new long[0];
  }

  @Override
  public long heapBytes() {
    return entries.capacity()
        + (long) slots.length * Integer.BYTES
        + (long) values.length * Long.BYTES;
  }

  /** Three slots in four stay free, since each collision costs a mispredicted branch. */
  private void grow() {
    values = Arrays.copyOf(values, 2 * values.length);
    slots = new int[2 * slots.length];
    int mask = slots.length - 1;
    int shift = Long.numberOfLeadingZeros(mask);
    for (int id = 0; id < size; id++) {
      int slot = home(values[id], shift);
      while (slots[slot] != 0) {
        slot = (slot + 1) & mask;
      }
      slots[slot] = id + 1;
    }
  }

  private static int home(long value, int shift) {
    return (int) (((value ^ (value >>> 32)) * MIX) >>> shift);
  }
}
