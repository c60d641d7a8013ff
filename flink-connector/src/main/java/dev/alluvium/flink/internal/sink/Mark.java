package dev.alluvium.flink.internal.sink;

/**
 * Identifies one batch of files within a lineage. The sequence number alone would not: a job that
 * went back to an earlier state uses the same numbers for other rows.
 *
 * @param token random
 */
record Mark(long sequence, long token) {
  /** Before the first commit. */
  static final Mark NONE = new Mark(0, 0);
}
