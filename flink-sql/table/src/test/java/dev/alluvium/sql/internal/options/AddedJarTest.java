package dev.alluvium.sql.internal.options;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.alluvium.engine.StorageProvider;
import dev.alluvium.kernel.engine.Location;
import dev.alluvium.kernel.engine.Storage;
import dev.alluvium.testkit.InMemoryStorage;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.jar.JarEntry;
import java.util.jar.JarOutputStream;
import org.apache.flink.table.api.EnvironmentSettings;
import org.apache.flink.table.api.TableEnvironment;
import org.apache.flink.test.junit5.MiniClusterExtension;
import org.apache.flink.types.Row;
import org.apache.flink.util.CollectionUtil;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;

/** A store that only the session's own jar declares, while the connector is on Flink's path. */
class AddedJarTest {
  @RegisterExtension static final MiniClusterExtension CLUSTER = new MiniClusterExtension();

  private static final Storage STORE = new InMemoryStorage();

  private TableEnvironment flink;

  public static final class Provider implements StorageProvider {
    @Override
    public Set<String> schemes() {
      return Set.of("added");
    }

    @Override
    public Storage open(Location root, Map<String, String> options) {
      return STORE;
    }
  }

  @Test
  void theStoreServesTablesAndCatalogsOnceItsJarIsAdded(@TempDir Path dir) throws IOException {
    flink = TableEnvironment.create(EnvironmentSettings.inBatchMode());
    flink.getConfig().set("parallelism.default", "1").set("table.dml-sync", "true");
    run("CREATE TABLE t (id INT) WITH ('connector' = 'delta', 'table-path' = 'added://store/t')");
    assertThatThrownBy(() -> run("SELECT * FROM t"))
        .hasStackTraceContaining("No storage serves the scheme 'added'");

    run("ADD JAR '" + jar(dir) + "'");
    run("INSERT INTO t VALUES (1), (2), (3)");
    run("DELETE FROM t WHERE id = 2");
    run("CREATE CATALOG lake WITH ('type' = 'delta-catalog', 'warehouse' = 'added://store/lake')");
    run("CREATE TABLE lake.`default`.u AS SELECT * FROM t");
    assertThat(run("SELECT * FROM lake.`default`.u")).containsExactly(Row.of(1), Row.of(3));
    run("INSERT INTO t VALUES (4)");
    run("CALL lake.sys.optimize('added://store/t')");
    assertThat(run("SELECT * FROM t")).containsExactlyInAnyOrder(Row.of(1), Row.of(3), Row.of(4));
    assertThat(run("CALL lake.sys.checkpoint('added://store/t')")).containsExactly(Row.of(4L));
    run("TRUNCATE TABLE t");
    assertThat(run("SELECT COUNT(*) FROM t")).containsExactly(Row.of(0L));
  }

  private List<Row> run(String statement) {
    return CollectionUtil.iteratorToList(flink.executeSql(statement).collect());
  }

  private static Path jar(Path dir) throws IOException {
    Path file = dir.resolve("add-on.jar");
    try (JarOutputStream jar = new JarOutputStream(Files.newOutputStream(file))) {
      jar.putNextEntry(new JarEntry("META-INF/services/" + StorageProvider.class.getName()));
      jar.write(Provider.class.getName().getBytes(UTF_8));
    }
    return file;
  }
}
