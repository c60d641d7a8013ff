package dev.alluvium.engine;

import java.time.Instant;
import java.util.Map;
import java.util.TreeSet;

/**
 * Secrets that open a store for a while.
 *
 * @param options storage options by their main keys: {@code s3.access-key}, {@code s3.secret-key}
 *     and {@code s3.session-token}; {@code azure.sas-token}; or {@code gcs.access-token}
 * @param expiry {@link Instant#MAX} if they do not expire
 */
public record StorageCredentials(Map<String, String> options, Instant expiry) {
  public StorageCredentials {
    options = Map.copyOf(options);
  }

  /** The keys, without their values. */
  @Override
  public String toString() {
    return new TreeSet<>(options.keySet()) + " until " + expiry;
  }
}
