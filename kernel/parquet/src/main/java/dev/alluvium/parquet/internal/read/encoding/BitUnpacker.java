package dev.alluvium.parquet.internal.read.encoding;

/** Unpacks integers stored from the lowest bit up, as many to a 64-bit load as fit. */
final class BitUnpacker {
  /** A load may start at any bit of a byte, which leaves it this many whole bits. */
  private static final int USABLE_BITS = 57;

  private BitUnpacker() {}

  /** Unpacks values of up to 32 bits. */
  static void unpack(byte[] bytes, long firstBit, int width, int[] out, int offset, int count) {
    int mask = (int) ((1L << width) - 1);
    int end = offset + count;
    int i = offset;
    long bit = firstBit;
    if (8 * width <= USABLE_BITS) {
      for (; i < end - 7; i += 8, bit += 8L * width) {
        long word = wordAt(bytes, bit);
        for (int k = 0; k < 8; k++, word >>>= width) {
          out[i + k] = (int) word & mask;
        }
      }
    } else if (4 * width <= USABLE_BITS) {
      for (; i < end - 3; i += 4, bit += 4L * width) {
        long word = wordAt(bytes, bit);
        for (int k = 0; k < 4; k++, word >>>= width) {
          out[i + k] = (int) word & mask;
        }
      }
    } else if (2 * width <= USABLE_BITS) {
      for (; i < end - 1; i += 2, bit += 2L * width) {
        long word = wordAt(bytes, bit);
        out[i] = (int) word & mask;
        out[i + 1] = (int) (word >>> width) & mask;
      }
    }
    for (; i < end; i++, bit += width) {
      out[i] = (int) wordAt(bytes, bit) & mask;
    }
  }

  /** One value of up to 64 bits. */
  static long valueAt(byte[] bytes, long bit, int width) {
    if (width <= USABLE_BITS) {
      return wordAt(bytes, bit) & ((1L << width) - 1);
    }
    return valueAt(bytes, bit, Integer.SIZE)
        | (valueAt(bytes, bit + Integer.SIZE, width - Integer.SIZE) << Integer.SIZE);
  }

  private static long wordAt(byte[] bytes, long bit) {
    return LittleEndian.longAt(bytes, (int) (bit >>> 3)) >>> (bit & 7);
  }
}
