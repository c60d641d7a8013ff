package dev.alluvium.flink.internal.sink;

import dev.alluvium.kernel.AsOf;
import dev.alluvium.kernel.DeltaTable;
import dev.alluvium.kernel.Snapshot;
import dev.alluvium.kernel.write.CommitResult;
import dev.alluvium.kernel.write.Upkeep;
import java.time.Duration;
import java.util.EnumMap;
import java.util.Map;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Does a table's upkeep on a thread of its own. Upkeep that is still waiting gives way to the same
 * kind for a newer version, so a slow store builds no queue. A failure is only logged and counted.
 */
final class UpkeepRunner implements AutoCloseable {
  static final String THREAD_NAME = "alluvium-sink-upkeep";

  private static final Logger LOG = LoggerFactory.getLogger(UpkeepRunner.class);
  private static final Duration STOP_TIMEOUT = Duration.ofSeconds(20);

  private final DeltaTable table;
  private final Runnable onFailure;
  private final Map<Upkeep, Due> waiting = new EnumMap<>(Upkeep.class);
  private final ExecutorService thread =
      Executors.newSingleThreadExecutor(
          work -> {
            Thread worker = new Thread(work, THREAD_NAME);
            worker.setDaemon(true);
            return worker;
          });

  private record Due(Snapshot base, long version) {}

  UpkeepRunner(DeltaTable table, Runnable onFailure) {
    this.table = table;
    this.onFailure = onFailure;
  }

  synchronized void schedule(Snapshot base, CommitResult.Committed commit) {
    boolean wasIdle = waiting.isEmpty();
    commit.due().forEach(kind -> waiting.put(kind, new Due(base, commit.version())));
    if (wasIdle && !waiting.isEmpty()) {
      thread.execute(this::performWaiting);
    }
  }

  /** Waits for all that was scheduled. */
  void finish() throws InterruptedException {
    try {
      thread.submit(() -> {}).get();
    } catch (ExecutionException e) {
      throw new IllegalStateException(e);
    }
  }

  /** Abandons what is left; the table stays whole. */
  @Override
  public void close() {
    thread.shutdownNow();
    // A cancelled task arrives here interrupted, and must still not leave the thread behind.
    boolean interrupted = Thread.interrupted();
    try {
      if (!thread.awaitTermination(STOP_TIMEOUT.toMillis(), TimeUnit.MILLISECONDS)) {
        LOG.warn("The upkeep of Delta table {} is slow to stop.", table.location());
      }
    } catch (InterruptedException e) {
      interrupted = true;
    }
    if (interrupted) {
      Thread.currentThread().interrupt();
    }
  }

  private synchronized Map<Upkeep, Due> takeWaiting() {
    Map<Upkeep, Due> taken = new EnumMap<>(waiting);
    waiting.clear();
    return taken;
  }

  private void performWaiting() {
    Snapshot snapshot = null;
    for (Map.Entry<Upkeep, Due> work : takeWaiting().entrySet()) {
      long version = work.getValue().version();
      try {
        if (snapshot == null || snapshot.version() != version) {
          Snapshot latest = work.getValue().base().refresh();
          snapshot = latest.version() == version ? latest : table.snapshot(AsOf.version(version));
        }
        snapshot.perform(work.getKey());
      } catch (RuntimeException | Error e) {
        // An Error too: Flink may end the whole process for one that no thread catches.
        if (thread.isShutdown()) {
          return;
        }
        onFailure.run();
        LOG.warn(
            "{} of version {} of Delta table {} failed. The table is whole, and the job goes on.",
            work.getKey(),
            version,
            table.location(),
            e);
      }
    }
  }
}
