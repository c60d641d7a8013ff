package dev.alluvium.bundle.hive;

import dev.alluvium.catalog.Database;
import dev.alluvium.catalog.Metastore;
import dev.alluvium.catalog.MetastoreConfig;
import dev.alluvium.catalog.MetastoreProvider;
import dev.alluvium.catalog.TableEntry;
import dev.alluvium.catalog.TableName;
import dev.alluvium.engine.DefaultEngine;
import dev.alluvium.kernel.engine.Engine;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Makes every kind of call to the metastore at the given address. */
public final class UseHive {
  private UseHive() {}

  public static void main(String[] args) {
    try (Engine engine = DefaultEngine.create();
        Metastore hive =
            MetastoreProvider.find("hive", UseHive.class.getClassLoader())
                .open(
                    new MetastoreConfig(
                        "lake", Map.of("endpoint", args[0]), Optional.empty(), engine.storage()))) {
      TableName name = new TableName("sales", "orders");
      hive.createDatabase(Database.named("sales"));
      hive.replaceDatabase(new Database("sales", "Sales", Map.of()));
      TableEntry entry =
          new TableEntry.Delta(hive.locationForNewTable(name).orElseThrow(), true, Map.of());
      hive.createTable(name, entry, null);
      hive.replaceTable(name, entry, null);
      if (!hive.findTable(name).equals(Optional.of(entry)) || !hive.views("sales").isEmpty()) {
        throw new AssertionError("The metastore does not hold the table.");
      }
      hive.dropTable(name);
      hive.dropDatabase("sales");
      if (!hive.databases().equals(List.of("default")) || hive.findTable(name).isPresent()) {
        throw new AssertionError("The metastore still holds the database.");
      }
    }
  }
}
