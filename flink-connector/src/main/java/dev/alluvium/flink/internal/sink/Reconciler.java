package dev.alluvium.flink.internal.sink;

import dev.alluvium.kernel.DeltaTable;
import dev.alluvium.kernel.Snapshot;
import dev.alluvium.kernel.actions.CommitSummary;
import dev.alluvium.kernel.data.Cursor;
import dev.alluvium.kernel.scan.ScanFile;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Random;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The one rule that keeps the sink exact: read the lineage's last batch from the table, and accept
 * it only if it is the one last confirmed or one that is pending.
 */
final class Reconciler {
  private static final Logger LOG = LoggerFactory.getLogger(Reconciler.class);
  private static final String RECORDS_EXPIRE = "delta.setTransactionRetentionDuration";
  private static final int MAX_FILES_SOUGHT = 32;

  private final DeltaTable table;
  private final StagingArea staging;
  private final boolean continueOnRewind;
  private final Random random;

  Reconciler(DeltaTable table, StagingArea staging, boolean continueOnRewind, Random random) {
    this.table = table;
    this.staging = staging;
    this.continueOnRewind = continueOnRewind;
    this.random = random;
  }

  /**
   * The state as of that snapshot: none of its pending batches is in there.
   *
   * @param restored whether the state's job may have gone on after saving it
   */
  CommitState reconcile(CommitState state, Snapshot latest, boolean restored) {
    if (latest.version() < state.seenVersion()) {
      return fork(state, latest, RewindException.shortened(latest, state));
    }
    Optional<Mark> found =
        state.lineage().markIn(latest).or(() -> fromLog(state, latest, restored));
    if (found.isEmpty()) {
      return fork(state, latest, RewindException.unknowable(latest, state));
    }
    return state.knows(found.get())
        ? state.confirm(found.get(), latest.version())
        : fork(state, latest, RewindException.diverged(latest, state, found.get()));
  }

  /** The snapshot shows nothing, but its record may have expired. Empty if there is no telling. */
  private Optional<Mark> fromLog(CommitState state, Snapshot latest, boolean restored) {
    List<Mark> newestFirst = new ArrayList<>();
    boolean whole =
        readLog(
            state,
            latest,
            commit -> state.lineage().markIn(commit).ifPresent(newestFirst::add),
            () -> !newestFirst.isEmpty());
    if (!newestFirst.isEmpty()) {
      return Optional.of(newestFirst.get(0));
    }
    boolean neverCommitted =
        state.confirmed().equals(Mark.NONE)
            && !latest.metadata().properties().containsKey(RECORDS_EXPIRE);
    boolean nothingAtStake = state.pending().isEmpty() && (!restored || neverCommitted);
    return whole || nothingAtStake ? Optional.of(state.confirmed()) : Optional.empty();
  }

  /** Starts a new lineage with the batches that cannot be shown to be in the table. */
  private CommitState fork(CommitState state, Snapshot latest, RewindException why) {
    if (!continueOnRewind) {
      throw why;
    }
    Set<Long> missing = new HashSet<>();
    state.pending().forEach(batch -> missing.add(batch.mark().token()));
    boolean whole =
        readLog(
            state,
            latest,
            commit -> Lineage.tokensIn(commit).forEach(missing::remove),
            missing::isEmpty);
    List<PendingBatch> uncommitted =
        state.pending().stream()
            .filter(batch -> missing.contains(batch.mark().token()))
            .filter(batch -> whole || !hasLiveFile(batch, latest))
            .toList();
    Lineage next = Lineage.mint(random);
    LOG.warn("Going on as lineage {}, so rows may repeat. {}", next.id(), why.getMessage());
    return state.fork(next, latest.version(), uncommitted);
  }

  /**
   * Visits the commits since the state last saw the table, newest first, until there is enough.
   *
   * @return whether it saw all of them
   */
  private boolean readLog(
      CommitState state, Snapshot latest, Consumer<CommitSummary> visit, Supplier<Boolean> enough) {
    long wanted = latest.version();
    if (wanted > state.seenVersion()) {
      try (Cursor<CommitSummary> history = table.history()) {
        while (wanted > state.seenVersion() && !enough.get()) {
          CommitSummary commit = history.next();
          if (commit == null || commit.version() < wanted) {
            return false;
          }
          if (commit.version() == wanted) {
            visit.accept(commit);
            wanted--;
          }
        }
      }
    }
    return wanted == state.seenVersion();
  }

  /**
   * A commit is atomic, so one file of a batch in the table stands for all of them. Its name is
   * unique, and part of its id in a scan.
   */
  private boolean hasLiveFile(PendingBatch batch, Snapshot latest) {
    List<String> names = new ArrayList<>();
    staging.forEach(batch.files(), file -> names.add(file.location().name()));
    try (Cursor<ScanFile> live = latest.scan().files()) {
      for (ScanFile file = live.next(); file != null; file = live.next()) {
        if (names.stream().limit(MAX_FILES_SOUGHT).anyMatch(file.id()::contains)) {
          return true;
        }
      }
    }
    return false;
  }
}
