package dev.alluvium.parquet.internal.read.values;

/** A working array that the columns of one reader take turns to use. */
public final class Scratch {
  private int[] ints = new int[0];

  /** An array of at least this length, valid until the next call. */
  public int[] ints(int length) {
    if (ints.length < length) {
      ints = new int[length];
    }
    return ints;
  }
}
