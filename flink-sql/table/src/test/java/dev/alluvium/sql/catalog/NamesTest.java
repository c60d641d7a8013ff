package dev.alluvium.sql.catalog;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Stream;
import org.apache.flink.test.junit5.MiniClusterExtension;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;

class NamesTest {
  @RegisterExtension static final MiniClusterExtension CLUSTER = Session.cluster();

  @TempDir Path dir;

  @Test
  void databasesAreCreatedChangedAndDropped() {
    Session sql = Session.in(dir);
    sql.run("CREATE DATABASE sales COMMENT 'Of shops' WITH ('team' = 'a')");
    sql.run("CREATE DATABASE IF NOT EXISTS SALES");
    sql.run("ALTER DATABASE sales SET ('team' = 'b')");
    sql.run("CREATE TABLE sales.t (a INT)");

    Session later = Session.in(dir);
    assertThat(later.rows("SHOW DATABASES")).containsExactly("default", "sales");
    assertThat(later.refusal("CREATE DATABASE path")).contains("already exists");
    assertThat(later.refusal("CREATE TABLE nowhere.t (a INT)")).contains("nowhere");
    assertThat(later.refusal("DROP DATABASE sales")).contains("not empty");
    later.run("DROP DATABASE sales CASCADE");

    assertThat(sql.rows("SHOW DATABASES")).containsExactly("default");
    assertThat(Session.table(dir.resolve("sales.db/t")).exists()).isFalse();
  }

  @Test
  void viewsAndOtherConnectorsTablesLiveBesideDeltaTables() {
    Session first = Session.in(dir);
    first.run(
        "CREATE TABLE numbers (n INT, twice AS n * 2) COMMENT 'Few' WITH ('connector' = 'datagen', 'fields.n.kind' = 'sequence', 'fields.n.start' = '1', 'fields.n.end' = '9', 'number-of-rows' = '3')");
    first.run("CREATE TABLE t (n INT)");
    first.run("CREATE VIEW v AS SELECT n FROM t");
    first.run("ALTER VIEW v AS SELECT SUM(n) AS total FROM t");
    first.run("ALTER TABLE numbers SET ('fields.n.start' = '2')");

    Session second = Session.in(dir);
    second.run("INSERT INTO t SELECT twice FROM numbers");

    assertThat(second.rows("SELECT total FROM v")).containsExactly("18");
    assertThat(second.rows("SHOW VIEWS")).containsExactly("v");
    assertThat(second.refusal("CREATE TABLE v (a INT)")).contains("already exists");
    second.run("DROP VIEW v");
    second.run("DROP TABLE numbers");
    assertThat(first.rows("SHOW TABLES")).containsExactly("t");
  }

  @Test
  void droppingDeletesOnlyTheCatalogsOwnFiles() throws IOException {
    Path outside = dir.resolve("outside");
    Path warehouse = dir.resolve("warehouse");
    Session sql = Session.in(warehouse);
    sql.run("CREATE TABLE ext (a INT) WITH ('table-path' = '%s')", outside);
    sql.run("CREATE TABLE t (a INT)");
    sql.run("ALTER TABLE t RENAME TO u");
    sql.run("CREATE TABLE t (b INT)");

    sql.run("DROP TABLE ext");
    sql.run("DROP TABLE t");

    assertThat(sql.refusal("DROP TABLE path.`%s`", outside)).contains("is a path");
    assertThat(Session.table(outside).exists()).isTrue();
    assertThat(sql.columns("u")).containsExactly("a INT");
    sql.run("DROP TABLE u");
    try (Stream<Path> left = Files.walk(warehouse.resolve("default.db"))) {
      assertThat(left.filter(Files::isRegularFile)).isEmpty();
    }
  }

  @Test
  void aTableWhoseLogIsGoneSaysSoAndCanBeDropped() throws IOException {
    Session sql = Session.inMemory();
    sql.run("CREATE TABLE t (a INT) WITH ('table-path' = '%s')", dir);
    assertThat(sql.columns("t")).containsExactly("a INT");
    Files.move(dir.resolve("_delta_log"), dir.resolve("gone"));

    assertThat(sql.refusal("SELECT a FROM t")).contains("Delta table " + dir);
    sql.run("DROP TABLE t");
    assertThat(sql.rows("SHOW TABLES")).isEmpty();
  }

  @Test
  void aWrongPathAndMissingColumnsAreNamed() {
    Session sql = Session.inMemory();
    assertThat(sql.refusal("SELECT * FROM path.`%s`", dir)).contains("no Delta table at " + dir);

    sql.run("CREATE TABLE path.`%s` (a INT)", dir);
    sql.run("CREATE TEMPORARY TABLE bare WITH ('connector' = 'delta', 'table-path' = '%s')", dir);
    assertThat(sql.refusal("SELECT * FROM bare")).contains(dir + ": The DDL lists no columns");
  }

  @Test
  void noNameLeadsOutOfTheWarehouse() throws IOException {
    Path warehouse = dir.resolve("a/warehouse");
    Session sql = Session.in(warehouse);
    sql.run("CREATE DATABASE `..`");
    sql.run("CREATE TABLE `..`.`../x` (a INT)");
    sql.run("CREATE TABLE `..` (b INT)");

    assertThat(Session.in(warehouse).columns("`..`.`../x`")).containsExactly("a INT");
    try (Stream<Path> files = Files.walk(dir)) {
      assertThat(files.filter(Files::isRegularFile)).allMatch(file -> file.startsWith(warehouse));
    }
  }

  @Test
  void droppingSparesAnotherTableInsideTheDirectory() {
    Session sql = Session.in(dir);
    sql.run("CREATE TABLE t (a INT)");
    sql.run(
        "CREATE TABLE backup WITH ('table-path' = '%s') AS SELECT 1 AS a",
        dir.resolve("default.db/t/backup"));

    sql.run("DROP TABLE t");

    assertThat(Session.table(dir.resolve("default.db/t")).exists()).isFalse();
    assertThat(sql.rows("SELECT a FROM backup")).containsExactly("1");
  }

  @Test
  void aProcedureDoesNotGuessBetweenDatabases() {
    Session sql = Session.in(dir);
    sql.run("CREATE TABLE t (a INT)");
    sql.run("CREATE DATABASE staging");
    assertThat(sql.rows("CALL sys.checkpoint('t')")).containsExactly("0");
    sql.run("USE staging");
    sql.run("CREATE TABLE t (a INT)");

    assertThat(sql.refusal("CALL sys.restore('t', 0)")).contains("'staging.t' or 'default.t'");
    assertThat(sql.rows("CALL sys.checkpoint('staging.t')")).containsExactly("0");
  }
}
