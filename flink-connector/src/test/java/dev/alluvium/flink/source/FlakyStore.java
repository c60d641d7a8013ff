package dev.alluvium.flink.source;

import dev.alluvium.engine.StorageProvider;
import dev.alluvium.kernel.engine.Location;
import dev.alluvium.kernel.engine.Storage;
import dev.alluvium.testkit.FaultyStorage;
import dev.alluvium.testkit.InMemoryStorage;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;

/** Serves {@code flaky://bucket} from memory, with the faults that a test chooses. */
public final class FlakyStore implements StorageProvider {
  private static final Map<String, FaultyStorage> BUCKETS = new ConcurrentHashMap<>();

  static Location newTable() {
    return Location.of("flaky://" + UUID.randomUUID() + "/table");
  }

  static FaultyStorage of(Location table) {
    return BUCKETS.computeIfAbsent(
        table.authority(), bucket -> new FaultyStorage(new InMemoryStorage()));
  }

  @Override
  public Set<String> schemes() {
    return Set.of("flaky");
  }

  @Override
  public Storage open(Location root, Map<String, String> options) {
    return of(root);
  }
}
