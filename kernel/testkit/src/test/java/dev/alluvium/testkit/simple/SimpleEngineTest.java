package dev.alluvium.testkit.simple;

import dev.alluvium.kernel.engine.Engine;
import dev.alluvium.kernel.engine.Location;
import dev.alluvium.testkit.EngineContract;

/** An engine that shares no code with the default one passes the same suites. */
class SimpleEngineTest implements EngineContract {
  private final Engine engine = new SimpleEngine();

  @Override
  public Engine engine() {
    return engine;
  }

  @Override
  public Location root() {
    return Location.of("memory://bucket/root");
  }
}
