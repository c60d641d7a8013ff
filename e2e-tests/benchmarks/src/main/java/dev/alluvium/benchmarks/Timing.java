package dev.alluvium.benchmarks;

import java.util.List;
import java.util.concurrent.Callable;

/** Seconds on the clock, and of CPU in all of the process's threads. */
record Timing(double wall, double cpu) {
  static Timing of(Callable<?> work) throws Exception {
    // The last contestant's garbage is not this one's to collect.
    System.gc();
    long cpuBefore = cpuNanos();
    long wallBefore = System.nanoTime();
    work.call();
    return new Timing((System.nanoTime() - wallBefore) / 1e9, (cpuNanos() - cpuBefore) / 1e9);
  }

  static Timing median(List<Timing> timings) {
    return new Timing(
        middle(timings.stream().mapToDouble(Timing::wall).sorted().toArray()),
        middle(timings.stream().mapToDouble(Timing::cpu).sorted().toArray()));
  }

  private static double middle(double[] sorted) {
    return (sorted[(sorted.length - 1) / 2] + sorted[sorted.length / 2]) / 2;
  }

  private static long cpuNanos() {
    return ProcessHandle.current().info().totalCpuDuration().orElseThrow().toNanos();
  }
}
