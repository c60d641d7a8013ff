package dev.alluvium.flink.internal.source;

import dev.alluvium.kernel.errors.DeltaException;
import dev.alluvium.kernel.errors.ErrorCode;
import java.time.Duration;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Repeats work that failed on a passing storage error, until time is up or it is cancelled. */
public final class Retries {
  private static final Logger LOG = LoggerFactory.getLogger(Retries.class);
  private static final long FIRST_PAUSE_MILLIS = 50;
  private static final long LONGEST_PAUSE_MILLIS = 5_000;

  private final Duration timeout;
  private final CountDownLatch cancelled = new CountDownLatch(1);

  public Retries(Duration timeout) {
    this.timeout = timeout;
  }

  /**
   * Runs the work.
   *
   * @param reset drops whatever a failed attempt left half done
   */
  public <T> T call(Supplier<T> work, Runnable reset) {
    long firstFailure = 0;
    for (long pause = FIRST_PAUSE_MILLIS; ; pause = Math.min(2 * pause, LONGEST_PAUSE_MILLIS)) {
      try {
        return work.get();
      } catch (DeltaException e) {
        if (pause == FIRST_PAUSE_MILLIS) {
          firstFailure = System.nanoTime();
        }
        if (e.code() != ErrorCode.STORAGE
            || Duration.ofNanos(System.nanoTime() - firstFailure).compareTo(timeout) >= 0) {
          throw e;
        }
        LOG.warn("Trying again in {} ms. {}", pause, e.getMessage());
        reset.run();
        pause(pause);
      }
    }
  }

  /** Ends every pause and every {@link #checkCancelled}, from any thread. */
  public void cancel() {
    cancelled.countDown();
  }

  public boolean isCancelled() {
    return cancelled.getCount() == 0;
  }

  public void checkCancelled() {
    if (isCancelled()) {
      throw new CancellationException("The source is closed.");
    }
  }

  private void pause(long millis) {
    try {
      if (!cancelled.await(millis, TimeUnit.MILLISECONDS)) {
        return;
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
    throw new CancellationException("The source is closed.");
  }
}
