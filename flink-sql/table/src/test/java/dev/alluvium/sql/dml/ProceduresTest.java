package dev.alluvium.sql.dml;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.apache.flink.test.junit5.MiniClusterExtension;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;

/** The procedures of the database {@code sys}, on a table with two files in each partition. */
class ProceduresTest {
  @RegisterExtension static final MiniClusterExtension CLUSTER = BatchSession.cluster();

  private static final String CATALOG = "CREATE CATALOG lake WITH ('type' = 'delta-catalog')";

  private BatchSession sql;
  private List<String> rows;

  @BeforeEach
  void fill(@TempDir Path dir) {
    sql = new BatchSession(dir.resolve("my table").toString());
    sql.run(CATALOG, "USE CATALOG lake");
    sql.declare("t (id INT, p STRING, d INT) PARTITIONED BY (p, d)", "'sink.parallelism' = '1'");
    sql.run(
        "INSERT INTO t VALUES (1, 'a;b', 1), (2, 'c', 1), (3, CAST(NULL AS STRING), 2)",
        "INSERT INTO t VALUES (4, 'a;b', 1), (5, 'c', 1), (6, CAST(NULL AS STRING), 2)");
    rows = sql.rows();
  }

  @Test
  void optimizeMergesThePartitionsThatItIsGiven() throws Exception {
    long version = sql.version();

    assertThat(call("optimize('default.t', 'P=''a;b'', d = 1; p=NULL')"))
        .matches("\\[" + (version + 1) + ", 4, \\d+, 2, \\d+, 0]");
    assertThat(
            call(
                "OPTIMIZE(`table` => '%s/', target_file_size => '1 GB', compression => 'ZSTD')"
                    .formatted(sql.path)))
        .matches("\\[" + (version + 2) + ", 2, \\d+, 1, \\d+, 0]");
    assertThat(call("optimize('t')")).isEqualTo("[null, 0, 0, 0, 0, 0]");
    assertThat(sql.rows()).containsExactlyInAnyOrderElementsOf(rows);
  }

  @Test
  void vacuumDeletesWhatARestoreLeftBehind() throws Exception {
    long version = sql.version();

    assertThat(call("restore('default.t', %s)".formatted(version - 1)))
        .matches("\\[%s, %s, 3, \\d+, 0, 0]".formatted(version + 1, version - 1));
    assertThat(call("checkpoint('default.t')")).isEqualTo("[" + (version + 1) + "]");
    assertThat(Path.of(sql.path, "_delta_log", "_last_checkpoint")).exists();
    assertThat(call("vacuum('default.t')")).isEqualTo("[false, 0, 0, null]");
    assertThat(call("vacuum('default.t', '0 hours', TRUE, TRUE)"))
        .startsWith("[true, 3, ")
        .contains("p=c");
    assertThat(call("vacuum(`table` => 'default.t', retention => '0', force => TRUE)"))
        .startsWith("[false, 3, ");

    assertThat(sql.rows()).containsExactlyInAnyOrder("[1, a;b, 1]", "[2, c, 1]", "[3, null, 2]");
    assertThatThrownBy(() -> call("restore('default.t', %s)".formatted(version)))
        .hasStackTraceContaining("vacuum");
  }

  @Test
  void theManualsExamplesRun(@TempDir Path dir) throws Exception {
    BatchSession orders = new BatchSession(dir.toString());
    orders.run(CATALOG, "USE CATALOG lake");
    orders.runManual("dml.md");
    orders.runManual("maintenance.md");

    assertThat(orders.rows()).hasSize(3);
  }

  @Test
  void badArgumentsAreNamedAndChangeNothing() {
    long version = sql.version();

    Map.of(
            "optimise('t')", "Did you mean 'optimize'?",
            "optimize('t', 'id=1')", "The partition columns are [p, d]",
            "optimize('t', 'd >= 1')", "Give column=value",
            "optimize('t', 'd=x')", "Cannot read 'x'",
            "optimize(`table` => 't', zorder_by => 'nope')", "nope",
            "optimize(`table` => 't', parallelism => 0)", "must be 1 or more",
            "vacuum('t', '168')", "Give a time with its unit",
            "vacuum('t', '1 Day')", "shorter than the table's 168 hours",
            "restore('t')", "either a version or a timestamp",
            "restore(`table` => 't', `timestamp` => '2001-02-03')", sql.path)
        .forEach(
            (call, reason) -> assertThatThrownBy(() -> call(call)).hasStackTraceContaining(reason));

    assertThat(sql.version()).isEqualTo(version);
  }

  private String call(String procedure) throws Exception {
    List<String> result = sql.query("CALL sys." + procedure);
    assertThat(result).hasSize(1);
    return result.get(0);
  }
}
