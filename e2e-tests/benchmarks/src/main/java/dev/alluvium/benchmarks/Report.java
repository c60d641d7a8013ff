package dev.alluvium.benchmarks;

import java.io.PrintStream;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;

/** Timings by kind of work and by contestant. Ratios are to the first contestant of each kind. */
final class Report {
  private final Map<String, Map<String, List<Timing>>> timings = new LinkedHashMap<>();

  void add(String work, String contestant, Timing timing) {
    timings
        .computeIfAbsent(work, key -> new LinkedHashMap<>())
        .computeIfAbsent(contestant, key -> new ArrayList<>())
        .add(timing);
  }

  void print(PrintStream out) {
    out.printf(
        "%n%-8s %-22s %8s %8s %11s %10s%n",
        "Work", "", "Wall s", "CPU s", "Wall ratio", "CPU ratio");
    timings.forEach(
        (work, contestants) -> {
          Timing first = Timing.median(contestants.values().iterator().next());
          contestants.forEach(
              (contestant, rounds) -> {
                Timing median = Timing.median(rounds);
                out.printf(
                    Locale.ROOT,
                    "%-8s %-22s %8.2f %8.2f %10.2fx %9.2fx%n",
                    work,
                    contestant,
                    median.wall(),
                    median.cpu(),
                    median.wall() / first.wall(),
                    median.cpu() / first.cpu());
              });
        });
  }
}
