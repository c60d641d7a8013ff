package dev.alluvium.testkit;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.alluvium.catalog.Metastore;
import dev.alluvium.catalog.MetastoreConfig;
import dev.alluvium.catalog.MetastoreProvider;
import dev.alluvium.catalog.TableName;
import dev.alluvium.kernel.engine.Location;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.junit.jupiter.api.Test;

class InMemoryMetastoreTest implements MetastoreContract {
  private final ClassLoader classes = getClass().getClassLoader();
  private final Metastore metastore =
      MetastoreProvider.find("In-Memory", classes)
          .open(new MetastoreConfig("lake", Map.of(), Optional.empty(), new InMemoryStorage()));

  @Override
  public Metastore metastore() {
    return metastore;
  }

  @Override
  public Location tableRoot() {
    return Location.of("mem://bucket/tables");
  }

  @Test
  void aMissingProviderNamesItsJar() {
    assertThatThrownBy(() -> MetastoreProvider.find("GLUE", classes))
        .hasMessageContaining("alluvium-aws-bundle");
    assertThatThrownBy(() -> MetastoreProvider.find("files", classes))
        .hasMessageContaining("filesystem, glue, hive, in-memory, unity");
  }

  @Test
  void noNameLeadsOutOfTheWarehouse() {
    for (String odd : List.of("..", "../x", "/etc", "a\\..\\b", "", "_delta_log", "é".repeat(99))) {
      assertThat(new TableName(odd, odd).below(tableRoot()).path())
          .matches("/tables/\\p{Alnum}[\\w-]{0,199}\\.db/\\p{Alnum}[\\w-]{0,199}");
    }
  }
}
