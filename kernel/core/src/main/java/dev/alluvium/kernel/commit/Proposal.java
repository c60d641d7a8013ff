package dev.alluvium.kernel.commit;

import dev.alluvium.kernel.actions.Metadata;
import dev.alluvium.kernel.actions.Protocol;
import dev.alluvium.kernel.engine.FileInfo;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * A commit that is whole in storage, and waits to be ratified. It is staged, except for version 0,
 * which is written as published: a catalog gives each new table a location of its own.
 *
 * @param timestamp the in-commit timestamp, in milliseconds since the epoch
 * @param protocol as the commit leaves it; likewise the metadata
 * @param previousProtocol null for version 0; likewise the previous metadata
 * @param domains the configuration of each metadata domain that the commit sets
 */
public record Proposal(
    long version,
    long timestamp,
    FileInfo file,
    Protocol protocol,
    Metadata metadata,
    @Nullable Protocol previousProtocol,
    @Nullable Metadata previousMetadata,
    Map<String, String> domains) {
  public Proposal {
    domains = Map.copyOf(domains);
  }
}
