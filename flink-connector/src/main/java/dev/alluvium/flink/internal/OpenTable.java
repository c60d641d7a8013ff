package dev.alluvium.flink.internal;

import dev.alluvium.kernel.DeltaTable;
import dev.alluvium.kernel.engine.Engine;

/** A table and the engine that serves it, which is closed with this. */
public record OpenTable(Engine engine, DeltaTable table) implements AutoCloseable {
  @Override
  public void close() {
    engine.close();
  }
}
