package dev.alluvium.sql.sink;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.alluvium.engine.DefaultEngine;
import dev.alluvium.kernel.DeltaTable;
import dev.alluvium.kernel.data.Cursor;
import dev.alluvium.kernel.engine.Engine;
import dev.alluvium.kernel.engine.Location;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.runtime.testutils.MiniClusterResourceConfiguration;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.table.api.DataTypes;
import org.apache.flink.table.api.Schema;
import org.apache.flink.table.api.bridge.java.StreamTableEnvironment;
import org.apache.flink.table.connector.ChangelogMode;
import org.apache.flink.test.junit5.MiniClusterExtension;
import org.apache.flink.types.Row;
import org.apache.flink.types.RowKind;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class SqlUpsertTest {
  @RegisterExtension
  static final MiniClusterExtension CLUSTER =
      new MiniClusterExtension(
          new MiniClusterResourceConfiguration.Builder().setNumberSlotsPerTaskManager(3).build());

  private StreamExecutionEnvironment env;
  private StreamTableEnvironment flink;

  @TempDir Path dir;

  /** A session that is made any earlier starts a cluster of its own for each job. */
  @BeforeEach
  void openSession() {
    env = StreamExecutionEnvironment.getExecutionEnvironment().setParallelism(2);
    flink = StreamTableEnvironment.create(env);
  }

  @Test
  void theManualsExampleRuns() throws Exception {
    String manual = Files.readString(Path.of("../../docs/upserts.md"));
    Matcher block = Pattern.compile("(?s)```sql\n(.*?);\n```").matcher(manual);
    assertThat(block.find()).isTrue();
    for (String statement : block.group(1).replace("/data", dir.toString()).split(";\n", -1)) {
      flink.executeSql(statement).await();
    }

    assertThat(rows("orders"))
        .containsExactlyInAnyOrder("[1, paid, 10]", "[2, new, 20]", "[3, new, 5]");
    assertThat(rows("totals")).containsExactlyInAnyOrder("[paid, 10]", "[new, 25]");
  }

  @ParameterizedTest
  @ValueSource(strings = {"STRING", "STRING NOT NULL"})
  void deletesMayCarryOnlyTheKey(String textType) throws Exception {
    declare("id INT, text " + textType, "'sink.uid' = 'upserts', 'sink.parallelism' = '3'");
    flink
        .fromChangelogStream(
            env.fromData(
                Types.ROW_NAMED(new String[] {"id", "text"}, Types.INT, Types.STRING),
                Row.of(1, "a"),
                Row.of(2, "a"),
                Row.ofKind(RowKind.UPDATE_AFTER, 1, "b"),
                Row.ofKind(RowKind.DELETE, 2, null)),
            Schema.newBuilder()
                .column("id", DataTypes.INT().notNull())
                .column("text", DataTypes.STRING())
                .primaryKey("id")
                .build(),
            ChangelogMode.upsert(true))
        .executeInsert("t")
        .await();

    assertThat(rows("t")).containsExactly("[1, b]");
  }

  @Test
  void aQueryWithAnotherKeyGoesThroughFlinksMaterializer() throws Exception {
    declare("id BIGINT, word STRING", "'sink.mode' = 'upsert'");
    flink
        .executeSql(
            "INSERT INTO t SELECT COUNT(*), w FROM (VALUES ('a'), ('a'), ('b'), ('a')) AS v (w) GROUP BY w ON CONFLICT DO DEDUPLICATE")
        .await();

    assertThat(rows("t")).containsExactlyInAnyOrder("[3, a]", "[1, b]");
  }

  @Test
  void refusesAnAppendOnlyTableAtPlanning() {
    declare("id INT", "'delta.appendOnly' = 'true'");

    assertThatThrownBy(() -> flink.explainSql("INSERT INTO t VALUES (1)"))
        .hasStackTraceContaining("Delta table " + dir.resolve("t"))
        .hasStackTraceContaining("append-only");
  }

  private void declare(String columns, String options) {
    flink.executeSql(
        "CREATE TABLE t (%s, PRIMARY KEY (id) NOT ENFORCED) WITH ('connector' = 'delta', 'table-path' = '%s', %s)"
            .formatted(columns, dir.resolve("t"), options));
  }

  private List<String> rows(String table) {
    try (Engine engine = DefaultEngine.create()) {
      return DeltaTable.at(engine, Location.of(dir.resolve(table)))
          .snapshot()
          .scan()
          .execute()
          .flatMap(batch -> Cursor.of(batch.rows()))
          .map(Object::toString)
          .toList();
    }
  }
}
