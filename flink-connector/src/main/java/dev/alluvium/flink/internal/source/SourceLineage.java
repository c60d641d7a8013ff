package dev.alluvium.flink.internal.source;

import dev.alluvium.flink.internal.TableDataset;
import dev.alluvium.kernel.engine.Location;
import java.util.List;
import org.apache.flink.api.connector.source.Boundedness;
import org.apache.flink.streaming.api.lineage.LineageDataset;
import org.apache.flink.streaming.api.lineage.SourceLineageVertex;

/** The table as an input of the job. */
public record SourceLineage(Location table, Boundedness boundedness)
    implements SourceLineageVertex {
  @Override
  public List<LineageDataset> datasets() {
    return List.of(new TableDataset(table));
  }
}
