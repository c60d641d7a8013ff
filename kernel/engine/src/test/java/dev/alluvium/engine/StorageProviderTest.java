package dev.alluvium.engine;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.alluvium.kernel.DeltaTable;
import dev.alluvium.kernel.engine.Engine;
import dev.alluvium.kernel.engine.Location;
import dev.alluvium.kernel.engine.Storage;
import dev.alluvium.kernel.errors.DeltaException;
import dev.alluvium.kernel.errors.ErrorCode;
import dev.alluvium.testkit.InMemoryStorage;
import dev.alluvium.testkit.InterceptedStorage;
import dev.alluvium.testkit.StorageCall;
import java.io.IOException;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class StorageProviderTest {
  private static final List<String> EVENTS = new CopyOnWriteArrayList<>();

  @TempDir Path directory;

  public static final class Buckets implements StorageProvider {
    @Override
    public Set<String> schemes() {
      return Set.of("buckets");
    }

    @Override
    public Storage open(Location root, Map<String, String> options) {
      EVENTS.add("open " + root.authority() + " " + options);
      return new Bucket(root.authority());
    }
  }

  private static final class Bucket extends InterceptedStorage implements AutoCloseable {
    private final String name;

    Bucket(String name) {
      super(new InMemoryStorage());
      this.name = name;
    }

    @Override
    protected <T> T intercept(StorageCall call, Work<T> work) throws IOException {
      EVENTS.add(name + " " + call);
      return work.run();
    }

    @Override
    public void close() {
      EVENTS.add("close " + name);
    }
  }

  @Test
  void eachLocationGoesToItsOwnStore() throws IOException {
    Path services = Files.createDirectories(directory.resolve("META-INF/services"));
    Files.writeString(services.resolve(StorageProvider.class.getName()), Buckets.class.getName());
    Path local = Files.createFile(directory.resolve("local"));
    ClassLoader before = Thread.currentThread().getContextClassLoader();
    try (URLClassLoader plugin =
        new URLClassLoader(new URL[] {directory.toUri().toURL()}, before)) {
      Thread.currentThread().setContextClassLoader(plugin);
      try (Engine engine = DefaultEngine.create(Map.of("region", "north"))) {
        engine.storage().replace(Location.of("buckets://one/a"), out -> {});
        engine
            .storage()
            .delete(
                List.of(
                    Location.of("buckets://two/b"),
                    Location.of(local),
                    Location.of("buckets://one/a")));
      }
    } finally {
      Thread.currentThread().setContextClassLoader(before);
    }

    assertThat(local).doesNotExist();
    assertThat(EVENTS)
        .startsWith(
            "open one {region=north}",
            "one REPLACE a",
            "open two {region=north}",
            "two DELETE b",
            "one DELETE a")
        .contains("close one", "close two")
        .hasSize(7);
  }

  @Test
  void anUnknownSchemeIsRefusedByName() {
    try (Engine engine = DefaultEngine.create(Map.of("key", "hunter2"))) {
      assertThatThrownBy(() -> DeltaTable.at(engine, "tape://vault/table").snapshot())
          .isInstanceOfSatisfying(
              DeltaException.class,
              e -> assertThat(e.code()).isEqualTo(ErrorCode.UNSUPPORTED_FEATURE))
          .hasMessageContainingAll("'tape'", "tape://vault/table", "file")
          .hasMessageNotContaining("hunter2");
    }
  }
}
