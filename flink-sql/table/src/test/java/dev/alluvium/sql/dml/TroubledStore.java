package dev.alluvium.sql.dml;

import dev.alluvium.engine.StorageProvider;
import dev.alluvium.kernel.engine.Location;
import dev.alluvium.kernel.engine.Storage;
import dev.alluvium.testkit.FaultyStorage;
import dev.alluvium.testkit.InMemoryStorage;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/** Serves {@code troubled://bucket} from memory, with the faults and rivals that a test chooses. */
public final class TroubledStore implements StorageProvider {
  private static final Map<String, FaultyStorage> BUCKETS = new ConcurrentHashMap<>();

  static FaultyStorage bucket(String name) {
    return BUCKETS.computeIfAbsent(name, unused -> new FaultyStorage(new InMemoryStorage()));
  }

  @Override
  public Set<String> schemes() {
    return Set.of("troubled");
  }

  @Override
  public Storage open(Location root, Map<String, String> options) {
    return bucket(root.authority());
  }
}
