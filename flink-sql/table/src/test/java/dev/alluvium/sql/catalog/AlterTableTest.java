package dev.alluvium.sql.catalog;

import static org.assertj.core.api.Assertions.assertThat;

import dev.alluvium.kernel.DeltaTable;
import java.nio.file.Path;
import org.apache.flink.test.junit5.MiniClusterExtension;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;

class AlterTableTest {
  @RegisterExtension static final MiniClusterExtension CLUSTER = Session.cluster();

  @TempDir Path dir;
  private Session sql;
  private DeltaTable table;

  @BeforeEach
  void createTable() {
    sql = Session.in(dir);
    sql.run("CREATE TABLE t (id INT, name STRING, address ROW<city STRING, zip INT>)");
    table = Session.table(dir.resolve("default.db/t"));
  }

  @Test
  void columnsChangeAndRowsStay() {
    sql.run("INSERT INTO t VALUES (1, 'a', ROW('x', 7))");
    sql.run(
        "ALTER TABLE t SET ('delta.columnMapping.mode' = 'Name', 'DELTA.enableTypeWidening' = 'TRUE')");
    long version = table.snapshot().version();

    sql.run(
        "ALTER TABLE t ADD (note VARCHAR(5) COMMENT 'Free' FIRST, twice AS id * 2, extra DATE AFTER id)");
    assertThat(table.snapshot().version()).isEqualTo(version + 1);
    sql.run("ALTER TABLE t DROP twice");
    sql.run("ALTER TABLE t RENAME name TO title");
    sql.run(
        "ALTER TABLE t MODIFY (id BIGINT NOT NULL COMMENT 'Key' AFTER title, address ROW<zip BIGINT, street STRING, city STRING>)");
    sql.run("ALTER TABLE t DROP extra");

    assertThat(sql.columns("t"))
        .containsExactly(
            "note VARCHAR(5)",
            "title STRING",
            "id BIGINT NOT NULL",
            "address ROW<`zip` BIGINT, `street` STRING, `city` STRING>");
    assertThat(table.snapshot().schema().names()).containsExactly("note", "title", "id", "address");
    assertThat(table.snapshot().schema().field(2).comment()).contains("Key");
    assertThat(sql.rows("SELECT * FROM t")).containsExactly("null, a, 1, +I[7, null, x]");
    assertThat(sql.refusal("ALTER TABLE t MODIFY note VARCHAR(5) NOT NULL")).contains("note");
  }

  @Test
  void aChangeThatWouldLockOutReadersNamesItsProperty() {
    assertThat(sql.refusal("ALTER TABLE t RENAME name TO title"))
        .contains("delta.columnMapping.mode");
    assertThat(sql.refusal("ALTER TABLE t DROP name")).contains("delta.columnMapping.mode");
    assertThat(sql.refusal("ALTER TABLE t MODIFY id BIGINT")).contains("delta.enableTypeWidening");
    assertThat(sql.refusal("ALTER TABLE t ADD seen TIMESTAMP(3)"))
        .contains("delta.feature.timestampNtz");
    assertThat(table.snapshot().version()).isZero();
  }

  @Test
  void aLossyOrAmbiguousChangeIsRefusedWhole() {
    assertThat(sql.refusal("ALTER TABLE t MODIFY (name STRING FIRST, id SMALLINT)"))
        .contains(table.location().toString(), "id");
    assertThat(sql.refusal("ALTER TABLE t MODIFY address ROW<town STRING, zip INT>"))
        .contains("may or may not be a rename");
    assertThat(sql.refusal("ALTER TABLE t MODIFY name AS 'x'"))
        .contains("between stored and computed");
    assertThat(sql.refusal("ALTER TABLE t ADD NAME STRING")).containsIgnoringCase("name");
    assertThat(sql.refusal("ALTER TABLE t SET ('table-path' = '/x')"))
        .contains("cannot be changed");
    assertThat(sql.refusal("ALTER TABLE t SET ('owner' = 'x', 'scan.mode' = 'fast')"))
        .contains("batch, streaming");
    assertThat(table.snapshot().version()).isZero();
  }

  @Test
  void propertiesGoToTheLogAndOptionsToTheCatalog() {
    sql.run("ALTER TABLE t SET ('mergeSchema' = 'true')");
    sql.run("ALTER TABLE t SET ('sink.schema-evolution' = 'none')");
    assertThat(table.snapshot().version()).isZero();
    sql.run("ALTER TABLE t SET ('owner' = 'x', 'delta.appendOnly' = 'true')");
    assertThat(Session.in(dir).ddl("t"))
        .contains("'sink.schema-evolution' = 'none'", "'owner' = 'x'")
        .doesNotContain("mergeSchema");

    assertThat(sql.refusal("ALTER TABLE t RESET ('onwer')")).contains("Did you mean 'owner'?");
    sql.run("ALTER TABLE t RESET ('owner', 'delta.appendonly', 'mergeSchema', 'never.set')");

    assertThat(table.snapshot().metadata().properties()).isEmpty();
    assertThat(sql.ddl("t")).doesNotContain("sink.");
  }

  @Test
  void keysAndWatermarksComeAndGo() {
    sql.run(
        "ALTER TABLE t ADD (seen TIMESTAMP_LTZ(3), WATERMARK FOR seen AS seen, PRIMARY KEY (id) NOT ENFORCED)");
    assertThat(Session.in(dir).ddl("t")).contains("WATERMARK FOR `seen`", "PRIMARY KEY (`id`)");

    sql.run("ALTER TABLE t DROP PRIMARY KEY");
    sql.run("ALTER TABLE t DROP WATERMARK");
    sql.run("ALTER TABLE t MODIFY seen TIMESTAMP_LTZ(6)");

    assertThat(sql.columns("t")).startsWith("id INT");
    assertThat(table.snapshot().metadata().properties()).isEmpty();
  }
}
