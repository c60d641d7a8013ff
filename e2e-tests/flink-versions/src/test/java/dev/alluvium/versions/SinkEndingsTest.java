package dev.alluvium.versions;

import static org.assertj.core.api.Assertions.assertThat;

import dev.alluvium.engine.DefaultEngine;
import dev.alluvium.flink.sink.DeltaSink;
import dev.alluvium.kernel.DeltaTable;
import dev.alluvium.kernel.engine.Engine;
import dev.alluvium.kernel.engine.Location;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.LongStream;
import org.apache.flink.api.common.RuntimeExecutionMode;
import org.apache.flink.core.execution.JobClient;
import org.apache.flink.core.execution.SavepointFormatType;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.runtime.typeutils.InternalTypeInfo;
import org.apache.flink.table.types.logical.BigIntType;
import org.apache.flink.table.types.logical.RowType;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Flink versions differ most in how a sink's input ends, and other sinks have lost rows there. */
@Tag("services")
@Tag("flink-releases")
class SinkEndingsTest {
  private static final RowType ROWS = RowType.of(new BigIntType());
  private static final AtomicLong SENT = new AtomicLong();

  @TempDir Path dir;

  /** Each sink is a region of its own, so each races the final checkpoint by itself. */
  @ParameterizedTest
  @CsvSource({
    "STREAMING, 20, false",
    "STREAMING, 20, true",
    "STREAMING, 0, false",
    "BATCH, 20, false"
  })
  void tinyBoundedInputsAreCommittedWhole(RuntimeExecutionMode mode, int millis, boolean unaligned)
      throws Exception {
    StreamExecutionEnvironment env = StreamExecutionEnvironment.createLocalEnvironment(2);
    env.setRuntimeMode(mode);
    if (millis > 0) {
      env.enableCheckpointing(millis).getCheckpointConfig().enableUnalignedCheckpoints(unaligned);
    }
    List<String> tables = LongStream.range(0, 4).mapToObj(n -> "t" + n).toList();
    tables.forEach(table -> write(env.fromSequence(0, 99).rebalance(), table));
    env.execute();
    assertThat(tables).allSatisfy(table -> assertThat(ids(table)).isEqualTo(upTo(100)));
  }

  @Test
  void threeSinksWithIdleSubtasksKeepCommittingAndDrain() throws Exception {
    SENT.set(0);
    StreamExecutionEnvironment env = StreamExecutionEnvironment.createLocalEnvironment(3);
    env.enableCheckpointing(20);
    DataStream<Long> ids =
        env.fromSequence(0, Long.MAX_VALUE - 1)
            .setParallelism(1)
            .map(
                id -> {
                  // Paces the input.
                  Thread.sleep(2);
                  SENT.incrementAndGet();
                  return id;
                })
            .setParallelism(1);
    write(ids.global(), "one-writer");
    write(ids.rebalance(), "all-writers");
    write(ids.filter(id -> id == 0), "one-row");
    JobClient job = env.executeAsync();
    Path tenth = dir.resolve("one-writer/_delta_log/00000000000000000010.json");
    while (!Files.exists(tenth)) {
      assertThat(job.getJobExecutionResult()).isNotDone();
      Thread.sleep(20);
    }
    job.stopWithSavepoint(
            true, dir.resolve("savepoints").toUri().toString(), SavepointFormatType.CANONICAL)
        .get();
    job.getJobExecutionResult().get();
    assertThat(ids("one-writer")).isEqualTo(upTo(SENT.get()));
    assertThat(ids("all-writers")).isEqualTo(upTo(SENT.get()));
    assertThat(ids("one-row")).containsExactly(0L);
  }

  private void write(DataStream<Long> ids, String table) {
    ids.<RowData>map(id -> GenericRowData.of(id), InternalTypeInfo.of(ROWS))
        .sinkTo(DeltaSink.builder(dir.resolve(table).toString(), ROWS).build());
  }

  private List<Long> ids(String table) {
    List<Long> ids = new ArrayList<>();
    try (Engine engine = DefaultEngine.create()) {
      DeltaTable.at(engine, Location.of(dir.resolve(table)))
          .snapshot()
          .scan()
          .execute()
          .forEach(batch -> batch.rows().forEach(row -> ids.add((Long) row.get(0))));
    }
    return ids.stream().sorted().toList();
  }

  private static List<Long> upTo(long end) {
    return LongStream.range(0, end).boxed().toList();
  }
}
