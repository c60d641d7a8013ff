package dev.alluvium.kernel.maintenance;

import dev.alluvium.kernel.engine.Engine;
import dev.alluvium.kernel.internal.maintenance.MaintenanceForms;

/** One worker's share of a {@link Maintenance}. It holds no engine and no secret. */
public interface MaintenanceTask {
  /** Reads what {@link #toBytes} wrote. */
  static MaintenanceTask fromBytes(byte[] bytes) {
    return MaintenanceForms.task(bytes);
  }

  /** The size of the data files that it rewrites; 0 for a vacuum. */
  long sizeInBytes();

  /**
   * Does the work. It is safe to repeat, and fails soon after its thread is interrupted. For a
   * catalog-managed table, use {@code DeltaTable.run} instead.
   */
  MaintenanceResult run(Engine engine);

  /** A versioned form that every later release reads. */
  byte[] toBytes();
}
