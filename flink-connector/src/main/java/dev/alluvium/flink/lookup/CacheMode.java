package dev.alluvium.flink.lookup;

/** What a lookup holds in memory. The answers are the same in every mode. */
public enum CacheMode {
  /** The whole table while it fits, else the recent keys. */
  AUTO,
  /** The whole table. The job fails if it does not fit. */
  FULL,
  /** The recent keys. Any other key is read from the files that may hold it. */
  PARTIAL
}
