package dev.alluvium.sql.catalog;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.alluvium.engine.DefaultEngine;
import dev.alluvium.kernel.DeltaTable;
import dev.alluvium.kernel.engine.Engine;
import dev.alluvium.kernel.engine.Location;
import dev.alluvium.kernel.write.Operation;
import dev.alluvium.kernel.write.TableChange;
import dev.alluvium.kernel.write.Transaction;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.flink.runtime.testutils.MiniClusterResourceConfiguration;
import org.apache.flink.table.api.EnvironmentSettings;
import org.apache.flink.table.api.TableEnvironment;
import org.apache.flink.test.junit5.MiniClusterExtension;

/** A Flink SQL session whose current catalog, {@code lake}, is a Delta catalog. */
final class Session {
  private static final Engine ENGINE = DefaultEngine.create();

  final TableEnvironment flink;

  Session(boolean batch, String catalogOptions) {
    flink =
        TableEnvironment.create(
            batch ? EnvironmentSettings.inBatchMode() : EnvironmentSettings.inStreamingMode());
    flink
        .getConfig()
        .set("parallelism.default", "1")
        .set("table.local-time-zone", "UTC")
        .set("table.dml-sync", "true")
        .set("restart-strategy.type", "none");
    run("CREATE CATALOG lake WITH ('type' = 'delta-catalog'%s)", catalogOptions);
    run("USE CATALOG lake");
  }

  /** A batch session on the filesystem catalog in this warehouse. */
  static Session in(Path warehouse) {
    return new Session(true, ", 'warehouse' = '" + warehouse + "'");
  }

  static Session inMemory() {
    return new Session(true, "");
  }

  static MiniClusterExtension cluster() {
    return new MiniClusterExtension(
        new MiniClusterResourceConfiguration.Builder().setNumberSlotsPerTaskManager(4).build());
  }

  static DeltaTable table(Path directory) {
    return DeltaTable.at(ENGINE, Location.of(directory));
  }

  /** Commits changes as another engine would, knowing nothing of the catalog. */
  static void alter(Path directory, TableChange... changes) {
    Transaction commit = table(directory).snapshot().begin(Operation.ALTER);
    Stream.of(changes).forEach(commit::alter);
    commit.commit();
  }

  /** Each {@code %s} of the statement takes the next value. */
  void run(String statement, Object... values) {
    flink.executeSql(fill(statement, values));
  }

  List<String> rows(String query, Object... values) {
    List<String> rows = new ArrayList<>();
    flink
        .executeSql(fill(query, values))
        .collect()
        .forEachRemaining(row -> rows.add(row.toString().replaceFirst("(?s)^\\+I\\[(.*)]$", "$1")));
    return rows;
  }

  /** Each column's name and type. */
  List<String> columns(String table) {
    return flink.from(table).getResolvedSchema().getColumns().stream()
        .map(column -> column.getName() + " " + column.getDataType())
        .toList();
  }

  String ddl(String table) {
    return rows("SHOW CREATE TABLE " + table).get(0);
  }

  /** The messages of the statement's failure and of all its causes. */
  String refusal(String statement, Object... values) {
    Throwable failure = catchThrowable(() -> rows(statement, values));
    assertThat(failure).as(statement).isNotNull();
    return Stream.iterate(failure, Objects::nonNull, Throwable::getCause)
        .map(Throwable::toString)
        .collect(Collectors.joining("\n"));
  }

  private static String fill(String statement, Object... values) {
    String filled = statement;
    for (Object value : values) {
      filled = filled.replaceFirst("%s", Matcher.quoteReplacement(value.toString()));
    }
    return filled;
  }
}
