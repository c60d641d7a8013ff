package dev.alluvium.kernel.maintenance;

import dev.alluvium.kernel.internal.maintenance.MaintenanceForms;

/**
 * One worker's share of a {@link Maintenance}, for {@code DeltaTable.run}. It holds no engine and
 * no secret.
 */
public interface MaintenanceTask {
  /** Reads what {@link #toBytes} wrote. */
  static MaintenanceTask fromBytes(byte[] bytes) {
    return MaintenanceForms.task(bytes);
  }

  /** The size of the data files that it rewrites; 0 for a vacuum. */
  long sizeInBytes();

  /** A versioned form that every later release reads. */
  byte[] toBytes();
}
