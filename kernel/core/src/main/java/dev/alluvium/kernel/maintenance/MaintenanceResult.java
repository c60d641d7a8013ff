package dev.alluvium.kernel.maintenance;

import dev.alluvium.kernel.internal.maintenance.MaintenanceForms;

/** What one task did. Give it to {@link Maintenance#finish}. */
public interface MaintenanceResult {
  /** Reads what {@link #toBytes} wrote. */
  static MaintenanceResult fromBytes(byte[] bytes) {
    return MaintenanceForms.result(bytes);
  }

  /** A versioned form that every later release reads. */
  byte[] toBytes();
}
