package dev.alluvium.examples;

import static org.assertj.core.api.Assertions.assertThat;

import dev.alluvium.engine.DefaultEngine;
import dev.alluvium.kernel.DeltaTable;
import dev.alluvium.kernel.data.Cursor;
import dev.alluvium.kernel.engine.Engine;
import dev.alluvium.kernel.engine.Location;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.core.execution.JobClient;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class MirrorOrdersTest {
  private static final Map<String, String> FLINK =
      Map.of(
          "execution.checkpointing.interval", "300 ms",
          "parallelism.default", "1",
          "restart-strategy.type", "none",
          "rest.bind-address", "127.0.0.1");

  @TempDir Path lake;

  @Test
  void changesInKafkaReachBothTables(@TempDir Path broker) throws Exception {
    try (LocalKafka kafka = new LocalKafka(broker)) {
      kafka.send(
          "orders",
          change("r", null, order(1, "new", 100)),
          change("c", null, order(2, "new", 250)),
          change("c", null, order(3, "held", 7)));
      List<JobClient> jobs =
          MirrorOrders.start(Configuration.fromMap(FLINK), kafka.address, lake.toString());
      try {
        await(jobs, "totals", "[held, 7]", "[new, 350]");
        kafka.send(
            "orders",
            change("u", order(1, "new", 100), order(1, "paid", 100)),
            change("d", order(3, "held", 7), null));

        await(jobs, "totals", "[new, 250]", "[paid, 100]");
        assertThat(rows("orders")).containsExactly("[1, paid, 100]", "[2, new, 250]");
      } finally {
        for (JobClient job : jobs) {
          if (!job.getJobExecutionResult().isDone()) {
            job.cancel().get();
            job.getJobExecutionResult().handle((result, cancelled) -> result).get();
          }
        }
      }
    }
  }

  private void await(List<JobClient> jobs, String table, String... expected) throws Exception {
    while (!rows(table).equals(List.of(expected))) {
      for (JobClient job : jobs) {
        assertThat(job.getJobExecutionResult().getNow(null)).as("a job's end").isNull();
      }
      Thread.sleep(100);
    }
  }

  private List<String> rows(String name) {
    try (Engine engine = DefaultEngine.create()) {
      DeltaTable table = DeltaTable.at(engine, Location.of(lake.resolve(name)));
      if (!table.exists()) {
        return List.of();
      }
      return table
          .snapshot()
          .scan()
          .execute()
          .flatMap(batch -> Cursor.of(batch.rows()))
          .toList()
          .stream()
          .map(Object::toString)
          .sorted()
          .toList();
    }
  }

  private static String order(long id, String status, long cents) {
    return "{\"id\": %d, \"status\": \"%s\", \"cents\": %d}".formatted(id, status, cents);
  }

  private static String change(String op, String before, String after) {
    return "{\"op\": \"%s\", \"before\": %s, \"after\": %s}".formatted(op, before, after);
  }
}
