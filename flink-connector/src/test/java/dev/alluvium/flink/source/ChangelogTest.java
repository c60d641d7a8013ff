package dev.alluvium.flink.source;

import static dev.alluvium.flink.source.SampleTable.id;
import static dev.alluvium.flink.source.SampleTable.inserts;
import static dev.alluvium.flink.source.SampleTable.rows;
import static org.assertj.core.api.Assertions.assertThat;

import dev.alluvium.kernel.expressions.Condition;
import dev.alluvium.kernel.expressions.Condition.Op;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.flink.configuration.CheckpointingOptions;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.configuration.MemorySize;
import org.apache.flink.test.junit5.MiniClusterExtension;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class ChangelogTest {
  @RegisterExtension
  static final MiniClusterExtension CLUSTER = SourceJob.cluster(new Configuration());

  @TempDir Path directory;
  @TempDir Path savepoints;

  @ParameterizedTest
  @ValueSource(strings = {"true", "false"})
  void emitsOnlyTheRowsThatChanged(String vectors) throws Exception {
    SampleTable table = SampleTable.in(directory, SampleTable.VECTORS, vectors);
    table.append(rows(0, 4, "old"));
    table.replace(id(Op.EQ, 1), rows(1, 2, "new"));
    table.replace(id(Op.EQ, 2), List.of());

    assertThat(SourceJob.read(changelog(table).startVersion(2), 3))
        .containsExactly("-D(1,old)", "+I(1,new)", "-D(2,old)");
  }

  @Test
  void pairsCopiesOneToOneAndOnlyAsFarAsItsBufferAllows() throws Exception {
    SampleTable table = SampleTable.in(directory);
    table.append(
        List.of(
            List.of(1L, "a"),
            List.of(1L, "a"),
            List.of(1L, "a"),
            List.of(2L, "a"),
            Arrays.asList(3L, null)));
    table.replace(
        Condition.TRUE,
        List.of(List.of(2L, "a"), List.of(1L, "a"), List.of(2L, "a"), List.of(3L, "")));

    assertThat(SourceJob.read(changelog(table).startVersion(2), 1))
        .containsExactly("-D(1,a)", "-D(1,a)", "-D(3,null)", "+I(2,a)", "+I(3,)");
    assertThat(
            SourceJob.read(
                changelog(table).startVersion(2).changelogBufferSize(new MemorySize(64)), 1))
        .containsExactly(
            "-D(1,a)", "-D(1,a)", "-D(2,a)", "-D(3,null)", "+I(2,a)", "+I(2,a)", "+I(3,)");
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void keepsAKeysChangesInCommitOrderThroughFailures(boolean regional) throws Exception {
    SampleTable table = SampleTable.in(directory);
    table.append(rows(7, 8, "v1"));
    List<String> expected = new ArrayList<>(List.of("+I(7,v1)"));
    for (int version = 2; version <= 20; version++) {
      table.replace(id(Op.EQ, 7), rows(7, 8, "v" + version));
      expected.addAll(List.of("-D(7,v" + (version - 1) + ")", "+I(7,v" + version + ")"));
    }
    SourceJob failing =
        (regional ? new SourceJob().withoutShuffle() : new SourceJob())
            .checkpointed()
            .failingAt("+I(7,v6)", "-D(7,v13)", "+I(7,v20)");

    try (SourceJob job = failing.start(changelog(table).continuous().version(1), 3)) {
      assertThat(job.until(rows -> rows.contains("+I(7,v20)"))).isEqualTo(expected);
      assertThat(job.failures).hasValue(3);
    }
  }

  @ParameterizedTest
  @CsvSource({"aligned, true", "unaligned, false", "none, false"})
  void readsALargeSnapshotInParallelOnlyIfItsChangesCannotOvertakeIt(
      String checkpoints, boolean parallel) throws Exception {
    SampleTable table = SampleTable.in(directory);
    table.append(rows(0, 3000, "old"), 100);
    table.replace(Condition.TRUE, rows(1, 3001, "new"));
    SourceJob configured =
        checkpoints.equals("none") ? new SourceJob() : new SourceJob().checkpointed();
    configured.config.set(CheckpointingOptions.ENABLE_UNALIGNED, checkpoints.equals("unaligned"));

    try (SourceJob job =
        configured
            .slow(parallel)
            .start(changelog(table).version(1).endVersion(2).splitSize(new MemorySize(4000)), 3)) {
      job.until(rows -> !parallel || job.readersWithRows.size() > 1);

      assertThat(foldByKey(job.slow(false).finish()))
          .isEqualTo(Set.copyOf(inserts(1, 3001, "new")));
      assertThat(job.readersWithRows.size() > 1).isEqualTo(parallel);
    }
  }

  @Test
  void goesOnInsideACommitAtAnotherParallelism() throws Exception {
    SampleTable table = SampleTable.in(directory);
    table.append(rows(0, 40_000, "old"), 15_000);
    table.replace(Condition.TRUE, rows(0, 40_000, id -> List.of(id, id % 2 == 0 ? "old" : "new")));
    DeltaSourceBuilder source = changelog(table).startVersion(2);

    try (SourceJob job = new SourceJob().slow(true).start(source, 3)) {
      job.untilRows(50);
      assertThat(job.stop(savepoints).rows()).hasSizeLessThan(20_000);
      assertThat(job.start(changelog(table).startVersion(2).project("id"), 2).failure())
          .hasMessageContainingAll(directory.toString(), "inside version 2", "query that it had");
      List<String> rows = job.slow(false).start(source, 2).finish();

      assertThat(rows).hasSize(40_000).doesNotHaveDuplicates().allMatch(row -> keyOf(row) % 2 == 1);
      assertThat(rows.subList(0, 20_000))
          .allMatch(row -> row.startsWith("-D") && row.endsWith("old)"));
      assertThat(rows.subList(20_000, 40_000))
          .allMatch(row -> row.startsWith("+I") && row.endsWith("new)"));
    }
  }

  private static DeltaSourceBuilder changelog(SampleTable table) {
    return table.source().changes(ChangeMode.CHANGELOG);
  }

  /** Refuses an insert of a key that is there, and a delete of anything but the key's row. */
  private static Set<String> foldByKey(List<String> changes) {
    Map<Long, String> table = new HashMap<>();
    for (String change : changes) {
      if (change.startsWith("+I")) {
        assertThat(table.put(keyOf(change), change)).isNull();
      } else {
        assertThat(table.remove(keyOf(change))).isEqualTo(change.replace("-D", "+I"));
      }
    }
    return Set.copyOf(table.values());
  }

  private static long keyOf(String change) {
    return Long.parseLong(change.substring("+I(".length(), change.indexOf(',')));
  }
}
