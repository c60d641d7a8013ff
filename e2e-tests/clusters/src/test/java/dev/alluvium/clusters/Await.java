package dev.alluvium.clusters;

import java.time.Duration;
import java.util.concurrent.Callable;

/** Waits on a condition in another process. */
final class Await {
  private static final Duration PATIENCE = Duration.ofMinutes(3);

  private Await() {}

  static void until(String what, Callable<Boolean> condition) throws Exception {
    long deadline = System.nanoTime() + PATIENCE.toNanos();
    while (!condition.call()) {
      if (System.nanoTime() - deadline > 0) {
        throw new AssertionError("Gave up waiting until " + what);
      }
      Thread.sleep(200);
    }
  }
}
