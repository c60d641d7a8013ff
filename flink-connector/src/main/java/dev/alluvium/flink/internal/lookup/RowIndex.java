package dev.alluvium.flink.internal.lookup;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.LongPredicate;
import java.util.zip.CRC32C;
import org.jspecify.annotations.Nullable;

/**
 * Packed rows by key, each with the number of the file that it came from. A map of lists would take
 * over twice the heap for a narrow row.
 */
final class RowIndex {
  /** An entry, and its share of the buckets while they double. */
  private static final int ENTRY_BYTES = 48;

  private static final int FEWEST_BUCKETS = 16;
  private static final int MOST_BUCKETS = 1 << 30;

  private final CRC32C checksum = new CRC32C();
  private @Nullable Entry[] buckets = new Entry[FEWEST_BUCKETS];
  private long rows;
  private long bytes;

  private static final class Entry {
    final int hash;
    final long file;
    final byte[] packed;
    @Nullable Entry next;

    Entry(int hash, long file, byte[] packed) {
      this.hash = hash;
      this.file = file;
      this.packed = packed;
    }
  }

  long rows() {
    return rows;
  }

  long bytes() {
    return bytes;
  }

  void add(byte[] key, byte[] packed, long file) {
    if (rows >= buckets.length && buckets.length < MOST_BUCKETS) {
      rebuild(2 * buckets.length, any -> true);
    }
    link(new Entry(hash(key), file, packed));
  }

  List<byte[]> find(byte[] key) {
    int hash = hash(key);
    List<byte[]> found = new ArrayList<>(1);
    for (Entry entry = buckets[hash & (buckets.length - 1)]; entry != null; entry = entry.next) {
      // No key is the start of another.
      if (entry.hash == hash
          && entry.packed.length > key.length
          && Arrays.equals(entry.packed, 0, key.length, key, 0, key.length)) {
        found.add(entry.packed);
      }
    }
    return found;
  }

  /** Drops the rows of all other files. */
  void retain(LongPredicate files) {
    rebuild(buckets.length, files);
    if (rows < buckets.length / 4) {
      rebuild(Math.max(FEWEST_BUCKETS, 2 * Integer.highestOneBit((int) rows)), any -> true);
    }
  }

  private void rebuild(int size, LongPredicate files) {
    @Nullable Entry[] old = buckets;
    buckets = new Entry[size];
    rows = 0;
    bytes = 0;
    for (Entry first : old) {
      Entry entry = first;
      while (entry != null) {
        Entry next = entry.next;
        if (files.test(entry.file)) {
          link(entry);
        }
        entry = next;
      }
    }
  }

  private void link(Entry entry) {
    int bucket = entry.hash & (buckets.length - 1);
    entry.next = buckets[bucket];
    buckets[bucket] = entry;
    rows++;
    bytes += ENTRY_BYTES + RowPacker.heapOf(entry.packed);
  }

  private int hash(byte[] key) {
    checksum.reset();
    checksum.update(key, 0, key.length);
    return (int) checksum.getValue();
  }
}
