package dev.alluvium.flink.sink;

import static dev.alluvium.flink.sink.SinkCluster.plain;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.alluvium.kernel.errors.DeltaException;
import java.time.Duration;
import java.util.Map;
import org.apache.flink.configuration.CheckpointingOptions;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.core.execution.CheckpointingMode;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.streaming.api.graph.StreamGraph;
import org.apache.flink.table.types.logical.RowType;
import org.apache.flink.table.types.logical.utils.LogicalTypeParser;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What is settled before a job runs. */
class SinkPlanningTest {
  private final TestTable table = TestTable.inMemory();

  @Test
  void planningCreatesNothingAndNamesTheTableAsLineage() {
    StreamGraph graph = plan(checkpointed(), table.sink().partitionedBy("part"));

    assertThat(table.files(name -> true)).isEmpty();
    assertThat(graph.getLineageGraph().sinks().get(0).datasets())
        .singleElement()
        .satisfies(
            dataset ->
                assertThat(dataset.namespace() + "/" + dataset.name())
                    .isEqualTo(table.location.toString()));
  }

  @Test
  void noEdgeAfterTheWritersTakesUnalignedCheckpoints() {
    StreamGraph graph =
        plan(checkpointed().set(CheckpointingOptions.ENABLE_UNALIGNED, true), table.sink());

    assertThat(graph.getStreamNodes())
        .filteredOn(node -> node.getOperatorName().contains("Delta commit"))
        .singleElement()
        .satisfies(
            commit -> {
              assertThat(commit.getParallelism()).isOne();
              assertThat(commit.getTransformationUID()).isEqualTo("sink: delta-commit");
              assertThat(commit.getInEdges())
                  .noneMatch(edge -> edge.supportsUnalignedCheckpoints());
            });
  }

  @Test
  void refusesJobsThatCouldNotKeepTheGuarantee() {
    assertRefused(
        () -> plan(plain(2), table.sink()), "never commit", "execution.checkpointing.interval");
    assertRefused(() -> plan(checkpointed(), table.sink().overwrite()), "unbounded");
    assertRefused(
        () ->
            plan(
                checkpointed()
                    .set(
                        CheckpointingOptions.CHECKPOINTING_CONSISTENCY_MODE,
                        CheckpointingMode.AT_LEAST_ONCE),
                table.sink()),
        "EXACTLY_ONCE");
    assertRefused(
        () ->
            plan(
                checkpointed()
                    .set(CheckpointingOptions.ENABLE_CHECKPOINTS_AFTER_TASKS_FINISH, false),
                table.sink()),
        "checkpoints-after-tasks-finish");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      textBlock =
          """
          ROW<id BIGINT, extra INT> | 'extra' is not in the table
          ROW<id STRING>            | 'id' is long in the table
          ROW<part BIGINT>          | 'part' is integer in the table
          ROW<id BIGINT, ID BIGINT> | 'ID' is given twice
          ROW<id TIME>              | Delta has no such type
          """)
  void refusesRowsThatDoNotFitTheTable(String type, String cause) {
    table.create(Map.of());
    assertRefused(() -> sinkOf(type).build(), cause);
  }

  @Test
  void refusesATableThatCannotBeCreated() {
    assertRefused(() -> sinkOf("ROW<id INT, m MULTISET<INT>>").build(), "'m' is MULTISET");
    assertRefused(() -> table.sink().partitionedBy("day").build(), "day");
    assertRefused(
        () -> table.sink().tableProperty("delta.appendOnly", "maybe").build(), "delta.appendOnly");
    assertRefused(() -> table.sink().columns("nope").build(), "no field 'nope'");
    assertRefused(() -> table.sink().maxFileRows(0).build(), "above zero");
    assertThat(table.files(name -> true)).isEmpty();
  }

  @Test
  void refusesWhatTheTableForbids() {
    table.create(Map.of("delta.appendOnly", "true"), "part");

    assertRefused(() -> table.sink().partitionedBy("id").build(), "[id]", "[part]");
    assertRefused(() -> table.sink().overwrite().build(), "appendOnly");
    assertRefused(
        () -> sinkOf("ROW<id DECIMAL(30, 0), part INT>").mergeSchema(true).build(),
        "delta.enableTypeWidening");
    assertThat(table.version()).isZero();
  }

  private DeltaSinkBuilder sinkOf(String type) {
    return DeltaSink.builder(
        table.location, (RowType) LogicalTypeParser.parse(type, getClass().getClassLoader()));
  }

  private void assertRefused(ThrowingCallable plan, String... cause) {
    assertThatThrownBy(plan)
        .isInstanceOf(DeltaException.class)
        .hasMessageContaining(table.location.toString())
        .hasMessageContainingAll(cause);
  }

  private static Configuration checkpointed() {
    return plain(2).set(CheckpointingOptions.CHECKPOINTING_INTERVAL, Duration.ofSeconds(1));
  }

  private static StreamGraph plan(Configuration config, DeltaSinkBuilder sink) {
    StreamExecutionEnvironment env = new StreamExecutionEnvironment(config);
    SinkCluster.pipe(new Feed(), sink).accept(env);
    return env.getStreamGraph();
  }
}
