package dev.alluvium.flink.internal.sink;

import dev.alluvium.kernel.Snapshot;
import dev.alluvium.kernel.write.CommitResult;
import java.time.Duration;

/** Hears what a {@link TableCommitter} does. */
interface CommitListener {
  /**
   * A batch was committed.
   *
   * @param base a snapshot from before the commit
   */
  void committed(Snapshot base, CommitResult.Committed commit, Duration took);

  /** Pending batches turned out to be in the table already. */
  void foundCommitted(int batches);
}
