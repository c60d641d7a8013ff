package dev.alluvium.engine;

import dev.alluvium.kernel.engine.Location;
import dev.alluvium.kernel.engine.Storage;
import java.io.IOException;
import java.util.Map;
import java.util.Set;

/**
 * Adds a store to the {@link DefaultEngine}, which finds providers with {@link
 * java.util.ServiceLoader}.
 */
public interface StorageProvider {
  /** The URI schemes that this provider serves, in lower case. */
  Set<String> schemes();

  /**
   * Opens one bucket, container or host. An engine asks once for each, and closes the result with
   * itself if that is {@link AutoCloseable}.
   *
   * @param root the scheme and authority to serve
   * @param options the engine's storage options, which may hold secrets and other stores' keys
   */
  Storage open(Location root, Map<String, String> options) throws IOException;
}
