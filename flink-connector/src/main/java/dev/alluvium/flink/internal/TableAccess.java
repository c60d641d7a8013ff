package dev.alluvium.flink.internal;

import dev.alluvium.engine.DefaultEngine;
import dev.alluvium.engine.StorageOptions;
import dev.alluvium.kernel.DeltaTable;
import dev.alluvium.kernel.engine.Engine;
import dev.alluvium.kernel.engine.Location;
import java.io.Serializable;
import java.util.Map;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;

/**
 * What a task needs to reach a table. It travels in the job graph. Its options may hold secrets, so
 * it must never go into state.
 */
public record TableAccess(Location location, Map<String, String> storageOptions)
    implements Serializable {
  public TableAccess {
    storageOptions = Map.copyOf(storageOptions);
  }

  /**
   * Checks the options, and fills them up from the configuration that Flink runs this program with.
   */
  public static TableAccess of(Location location, Map<String, String> given) {
    Map<String, String> defaults =
        StreamExecutionEnvironment.getExecutionEnvironment().getConfiguration().toMap();
    return new TableAccess(location, StorageOptions.resolve(location, given, defaults));
  }

  /** Starts an engine for the table. It touches no storage. */
  public OpenTable open() {
    Engine engine = DefaultEngine.create(storageOptions);
    return new OpenTable(engine, DeltaTable.at(engine, location));
  }

  /** The location, without the options. */
  @Override
  public String toString() {
    return location.toString();
  }
}
