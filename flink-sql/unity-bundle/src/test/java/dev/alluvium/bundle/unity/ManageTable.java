package dev.alluvium.bundle.unity;

import dev.alluvium.catalog.Metastore;
import dev.alluvium.catalog.MetastoreConfig;
import dev.alluvium.catalog.MetastoreProvider;
import dev.alluvium.catalog.TableLink;
import dev.alluvium.catalog.TableName;
import dev.alluvium.engine.DefaultEngine;
import dev.alluvium.kernel.DeltaTable;
import dev.alluvium.kernel.engine.Engine;
import dev.alluvium.kernel.engine.Location;
import dev.alluvium.kernel.types.Primitive;
import dev.alluvium.kernel.types.StructField;
import dev.alluvium.kernel.types.StructType;
import dev.alluvium.kernel.write.Operation;
import dev.alluvium.kernel.write.TableChange;
import dev.alluvium.kernel.write.TableDefinition;
import dev.alluvium.kernel.write.Transaction;
import java.util.Map;
import java.util.Optional;

/** Takes an endpoint and a token. It sees nothing but the bundles. */
public final class ManageTable {
  private ManageTable() {}

  public static void main(String[] args) throws InterruptedException {
    manage(Map.of("endpoint", args[0], "token", args[1]));
    // Java 17's HTTP client ends its threads only once it is collected, and its last exchange may
    // hold it for a moment.
    for (int tries = 0; tries < 300 && clientRuns(); tries++) {
      System.gc();
      Thread.sleep(100);
    }
  }

  private static boolean clientRuns() {
    return Thread.getAllStackTraces().keySet().stream()
        .anyMatch(thread -> thread.getName().startsWith("HttpClient-"));
  }

  private static void manage(Map<String, String> options) {
    TableName name = new TableName("default", "t");
    try (Engine engine = DefaultEngine.create();
        Metastore unity =
            MetastoreProvider.find("unity", ManageTable.class.getClassLoader())
                .open(new MetastoreConfig("main", options, Optional.empty(), engine.storage()))) {
      Location location = unity.locationForNewTable(name).orElseThrow();
      DeltaTable table =
          unity.link(name, location, TableLink.Purpose.CREATE).orElseThrow().table(engine);
      table.create(TableDefinition.of(StructType.of(StructField.of("n", Primitive.LONG)))).commit();
      Transaction alter = table.snapshot().begin(Operation.ALTER);
      alter.alter(new TableChange.SetProperties("team", "sales"));
      alter.commit();
    }
  }
}
