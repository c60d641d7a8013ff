package dev.alluvium.flink.sink;

/** Which small and much-deleted files a sink rewrites while its job runs. */
public enum Compaction {
  /** Those that Alluvium's sinks wrote. */
  OWN,
  /** Those of any writer. */
  ALL,
  /** None. */
  NONE
}
