package dev.alluvium.flink.internal;

import dev.alluvium.kernel.engine.Location;
import java.util.Map;
import org.apache.flink.streaming.api.lineage.LineageDataset;
import org.apache.flink.streaming.api.lineage.LineageDatasetFacet;

/** A table in a job's lineage, named as OpenLineage names files and objects. */
public record TableDataset(Location table) implements LineageDataset {
  @Override
  public String namespace() {
    return table.authority().isEmpty()
        ? table.scheme()
        : table.scheme() + "://" + table.authority();
  }

  @Override
  public String name() {
    return table.authority().isEmpty() ? table.path() : table.path().substring(1);
  }

  @Override
  public Map<String, LineageDatasetFacet> facets() {
    return Map.of();
  }
}
