package dev.alluvium.flink.internal.source;

import dev.alluvium.kernel.engine.Location;
import java.util.List;
import java.util.Map;
import org.apache.flink.api.connector.source.Boundedness;
import org.apache.flink.streaming.api.lineage.LineageDataset;
import org.apache.flink.streaming.api.lineage.LineageDatasetFacet;
import org.apache.flink.streaming.api.lineage.SourceLineageVertex;

/** The table as an input of the job, named as OpenLineage names files and objects. */
public record SourceLineage(Location table, Boundedness boundedness)
    implements SourceLineageVertex {
  @Override
  public List<LineageDataset> datasets() {
    String store =
        table.authority().isEmpty() ? table.scheme() : table.scheme() + "://" + table.authority();
    return List.of(
        new Dataset(
            store,
            table.authority().isEmpty() ? table.path() : table.path().substring(1),
            Map.of()));
  }

  private record Dataset(String namespace, String name, Map<String, LineageDatasetFacet> facets)
      implements LineageDataset {}
}
