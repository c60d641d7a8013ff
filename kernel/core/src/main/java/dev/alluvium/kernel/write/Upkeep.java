package dev.alluvium.kernel.write;

/** Work that keeps the log quick to read, and that no commit waits for. */
public enum Upkeep {
  /** Copies the ratified commits of a catalog-managed table into its log directory. */
  PUBLISH,
  /** Writes the version checksum. */
  CHECKSUM,
  /** Writes a log checkpoint, after publishing its version if need be. */
  CHECKPOINT,
  /** Deletes log files that are past the table's retention and covered by a checkpoint. */
  LOG_CLEANUP
}
