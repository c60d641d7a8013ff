package dev.alluvium.kernel.write;

/** Work that keeps the log quick to read, and that no commit waits for. */
public enum Upkeep {
  /** Writes the version checksum. */
  CHECKSUM,
  /** Writes a log checkpoint. */
  CHECKPOINT,
  /** Deletes log files that are past the table's retention and covered by a checkpoint. */
  LOG_CLEANUP
}
