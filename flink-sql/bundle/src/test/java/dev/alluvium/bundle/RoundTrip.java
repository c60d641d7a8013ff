package dev.alluvium.bundle;

import java.util.List;
import java.util.Map;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.configuration.RestOptions;
import org.apache.flink.runtime.minicluster.MiniCluster;
import org.apache.flink.runtime.minicluster.MiniClusterConfiguration;
import org.apache.flink.table.api.TableEnvironment;
import org.apache.flink.types.Row;
import org.apache.flink.util.CloseableIterator;

/** Reaches each library in the bundle: every codec, and a checkpoint after each commit. */
public final class RoundTrip {
  static final List<String> CODECS = List.of("snappy", "zstd", "gzip", "lz4_raw", "none");

  private RoundTrip() {}

  /** The jobs share a cluster, since its start costs more than they do. */
  public static void main(String[] args) throws Exception {
    Configuration config =
        Configuration.fromMap(
            Map.of(
                "rest.address",
                "127.0.0.1",
                "rest.bind-address",
                "127.0.0.1",
                "execution.target",
                "remote",
                "execution.runtime-mode",
                "batch",
                "parallelism.default",
                "1"));
    MiniCluster cluster =
        new MiniCluster(
            new MiniClusterConfiguration.Builder()
                .setConfiguration(config)
                .withRandomPorts()
                .build());
    try {
      cluster.start();
      writeAndRead(
          TableEnvironment.create(
              config.set(RestOptions.PORT, cluster.getRestAddress().get().getPort())));
    } finally {
      cluster.close();
    }
  }

  private static void writeAndRead(TableEnvironment flink) throws Exception {
    flink.executeSql(
        """
        CREATE TABLE t (
          codec STRING, amount DECIMAL(12, 2), numbers ARRAY<INT>,
          nested MAP<STRING, ROW<d DATE, s STRING>>
        ) PARTITIONED BY (codec) WITH (
          'connector' = 'delta', 'table-path' = 'a table', 'delta.checkpointInterval' = '1')
        """);
    for (String codec : CODECS) {
      flink
          .executeSql(
              """
              INSERT INTO t /*+ OPTIONS('sink.compression' = '%1$s') */
              SELECT '%1$s', 12.30, ARRAY[1, CAST(NULL AS INT)], MAP['k', ROW(DATE '2026-03-01', 'v')]
              """
                  .formatted(codec))
          .await();
    }
    CloseableIterator<Row> rows = flink.executeSql("SELECT * FROM t").collect();
    try {
      rows.forEachRemaining(System.out::println);
    } finally {
      rows.close();
    }
  }
}
