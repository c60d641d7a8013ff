package dev.alluvium.examples;

import dev.alluvium.engine.DefaultEngine;
import dev.alluvium.kernel.DeltaTable;
import dev.alluvium.kernel.engine.Engine;
import java.time.Duration;
import java.util.List;
import org.apache.flink.configuration.CheckpointingOptions;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.core.execution.JobClient;
import org.apache.flink.table.api.TableEnvironment;

/**
 * Mirrors a database's orders into a Delta table, from Debezium's JSON in the Kafka topic {@code
 * orders}. A second job reads that table as a changelog, and keeps the total of each status in
 * another. Flink needs its Kafka SQL connector in {@code lib}.
 */
public final class MirrorOrders {
  private MirrorOrders() {}

  public static void main(String[] args) throws InterruptedException {
    if (args.length != 2) {
      throw new IllegalArgumentException(
          "Give Kafka's bootstrap servers, and a folder for the tables.");
    }
    start(
        new Configuration()
            .set(CheckpointingOptions.CHECKPOINTING_INTERVAL, Duration.ofSeconds(10)),
        args[0],
        args[1]);
  }

  static List<JobClient> start(Configuration config, String kafka, String lake)
      throws InterruptedException {
    TableEnvironment flink = TableEnvironment.create(config);
    flink.executeSql(
        """
        CREATE TABLE changes (id BIGINT PRIMARY KEY NOT ENFORCED, status STRING, cents BIGINT)
        WITH ('connector' = 'kafka', 'topic' = 'orders', 'format' = 'debezium-json',
          'properties.bootstrap.servers' = %s, 'scan.startup.mode' = 'earliest-offset')
        """
            .formatted(quoted(kafka)));
    flink.executeSql(
        """
        CREATE TABLE orders (id BIGINT PRIMARY KEY NOT ENFORCED, status STRING, cents BIGINT)
        WITH ('connector' = 'delta', 'table-path' = %s)
        """
            .formatted(quoted(lake + "/orders")));
    flink.executeSql(
        """
        CREATE TABLE totals (status STRING PRIMARY KEY NOT ENFORCED, cents BIGINT)
        WITH ('connector' = 'delta', 'table-path' = %s)
        """
            .formatted(quoted(lake + "/totals")));

    JobClient mirror =
        flink.executeSql("INSERT INTO orders SELECT * FROM changes").getJobClient().orElseThrow();
    awaitTable(lake + "/orders", mirror);
    JobClient totals =
        flink
            .executeSql(
                """
                INSERT INTO totals SELECT status, SUM(cents)
                FROM orders /*+ OPTIONS('scan.changes' = 'changelog') */
                WHERE status IS NOT NULL GROUP BY status
                """)
            .getJobClient()
            .orElseThrow();
    return List.of(mirror, totals);
  }

  /** The first job creates the table as it starts, and only then can a query of it be planned. */
  private static void awaitTable(String path, JobClient creator) throws InterruptedException {
    try (Engine engine = DefaultEngine.create()) {
      while (!DeltaTable.at(engine, path).exists()) {
        if (creator.getJobStatus().join().isTerminalState()) {
          throw new IllegalStateException("The job has ended without creating " + path);
        }
        Thread.sleep(200);
      }
    }
  }

  private static String quoted(String text) {
    return "'" + text.replace("'", "''") + "'";
  }
}
