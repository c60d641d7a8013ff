package dev.alluvium.testkit;

import dev.alluvium.kernel.engine.Engine;
import dev.alluvium.kernel.engine.Location;

/** What a test class gives to the contract suites that it implements. */
public interface EngineUnderTest {
  /** The same engine throughout one test. */
  Engine engine();

  /** A directory that the engine can write to, and that is empty when each test starts. */
  Location root();
}
