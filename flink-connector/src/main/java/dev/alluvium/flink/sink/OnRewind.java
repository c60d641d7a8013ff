package dev.alluvium.flink.sink;

/**
 * What a sink does when the table holds commits of its own that its state does not know, as after a
 * restore from an older savepoint.
 */
public enum OnRewind {
  /** Fails the job, and commits nothing. */
  FAIL,
  /** Goes on. Rows may repeat, and none is lost. */
  CONTINUE
}
