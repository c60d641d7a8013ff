package dev.alluvium.flink.internal.sink;

import dev.alluvium.kernel.Snapshot;
import dev.alluvium.kernel.engine.Location;
import dev.alluvium.kernel.errors.DeltaException;
import dev.alluvium.kernel.errors.ErrorCode;

/** The table does not fit the sink's state, or that cannot be told. Trying again will not help. */
final class RewindException extends DeltaException {
  private static final long serialVersionUID = 1L;
  private static final String OR_CONTINUE =
      " set 'sink.on-rewind' = 'continue' for one start: rows may then repeat, but none is lost.";

  private RewindException(Location table, String detail) {
    super(ErrorCode.CONFLICT, table.toString(), detail, null);
  }

  static RewindException diverged(Snapshot table, CommitState state, Mark found) {
    return new RewindException(
        table.location(),
        "The table's last commit from this sink (number %s of lineage %s) is not one that the"
                .formatted(found.sequence(), state.lineage().id())
            + " job's state knows (it has confirmed number %s, and %s more are pending)."
                .formatted(state.confirmed().sequence(), state.pending().size())
            + " The job was restored from an older savepoint or checkpoint, or a second job runs"
            + " from the same state. A savepoint is already old if its job kept running after it."
            + " Restore from the newest checkpoint and run one job only, or"
            + OR_CONTINUE);
  }

  static RewindException shortened(Snapshot table, CommitState state) {
    return new RewindException(
        table.location(),
        "The table is at version %s, but this sink has seen version %s: commits have been removed"
                .formatted(table.version(), state.seenVersion())
            + " from its log, perhaps by going back to a backup. Bring them back, or restore the"
            + " job from a state as old as the table. To go on without their rows, set"
            + " 'sink.on-rewind' = 'continue' for one start.");
  }

  static RewindException unknowable(Snapshot table, CommitState state) {
    return new RewindException(
        table.location(),
        "The table has no record of this sink (lineage %s), and its log after version %s has been"
                .formatted(state.lineage().id(), state.seenVersion())
            + " cleaned up, so there is no telling what the sink committed after this state was"
            + " saved. Records expire by the table's delta.setTransactionRetentionDuration."
            + " Restore from a newer checkpoint, or"
            + OR_CONTINUE);
  }
}
