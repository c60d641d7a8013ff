package dev.alluvium.engine;

import static org.assertj.core.api.Assertions.assertThat;

import dev.alluvium.kernel.engine.Engine;
import dev.alluvium.kernel.engine.Location;
import dev.alluvium.testkit.EngineContract;
import java.nio.file.Path;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class DefaultEngineTest implements EngineContract {
  @AutoClose private final Engine engine = DefaultEngine.create();
  @TempDir Path directory;

  @Override
  public Engine engine() {
    return engine;
  }

  @Override
  public Location root() {
    return Location.of(directory);
  }

  @Test
  void runsWithoutHadoop() {
    assertThat(getClass().getResource("/org/apache/hadoop/conf/Configuration.class")).isNull();
  }
}
