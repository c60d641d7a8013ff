package dev.alluvium.benchmarks;

import java.util.List;

/**
 * A way to store a table.
 *
 * @param options for Flink's {@code WITH}, apart from {@code path}
 */
record Peer(String name, String options) {
  /** The first is the one that the others are compared with. */
  static final List<Peer> ALL =
      List.of(
          new Peer("Alluvium", "'connector' = 'delta'"),
          new Peer(
              "filesystem + Parquet",
              "'connector' = 'filesystem', 'format' = 'parquet', 'parquet.compression' = 'SNAPPY'"));

  /** The staged rows as a source, and the checksum as a sink. */
  static final Peer HARNESS = new Peer("staged input alone", "'connector' = 'harness'");
}
