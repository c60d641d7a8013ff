package dev.alluvium.kernel.write;

/** Work that keeps the log quick to read, and that no commit waits for. */
public enum Upkeep {
  /** Copies the ratified commits of a catalog-managed table into its log directory. */
  PUBLISH,
  /** Writes the version checksum. */
  CHECKSUM,
  /** Writes a log checkpoint, after publishing its version if need be. */
  CHECKPOINT,
  /**
   * As {@link #CHECKPOINT}, unless there is one by now from the last multiple of the table's
   * interval on. Whoever committed that version may do no upkeep, or may still be at it.
   */
  MISSED_CHECKPOINT,
  /** Deletes log files that are past the table's retention and covered by a checkpoint. */
  LOG_CLEANUP
}
