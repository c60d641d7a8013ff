package dev.alluvium.flink.source;

import dev.alluvium.flink.internal.source.DeltaSplit;
import dev.alluvium.flink.internal.source.enumerator.EnumeratorState;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.api.connector.source.Boundedness;
import org.apache.flink.api.connector.source.Source;
import org.apache.flink.api.connector.source.SourceReader;
import org.apache.flink.api.connector.source.SourceReaderContext;
import org.apache.flink.api.connector.source.SplitEnumerator;
import org.apache.flink.api.connector.source.SplitEnumeratorContext;
import org.apache.flink.api.java.typeutils.ResultTypeQueryable;
import org.apache.flink.core.io.SimpleVersionedSerializer;
import org.apache.flink.table.data.RowData;

/** A source that is built when it is first added to a job, not when it is made. */
final class PlannedAtSubmission
    implements Source<RowData, DeltaSplit, EnumeratorState>, ResultTypeQueryable<RowData> {
  private static final long serialVersionUID = 1L;

  private final transient DeltaSourceBuilder builder;
  private DeltaSource source;

  PlannedAtSubmission(DeltaSourceBuilder builder) {
    this.builder = builder;
  }

  @Override
  public TypeInformation<RowData> getProducedType() {
    source = builder.build();
    return source.getProducedType();
  }

  @Override
  public Boundedness getBoundedness() {
    return source.getBoundedness();
  }

  @Override
  public SourceReader<RowData, DeltaSplit> createReader(SourceReaderContext context)
      throws Exception {
    return source.createReader(context);
  }

  @Override
  public SplitEnumerator<DeltaSplit, EnumeratorState> createEnumerator(
      SplitEnumeratorContext<DeltaSplit> context) throws Exception {
    return source.createEnumerator(context);
  }

  @Override
  public SplitEnumerator<DeltaSplit, EnumeratorState> restoreEnumerator(
      SplitEnumeratorContext<DeltaSplit> context, EnumeratorState state) throws Exception {
    return source.restoreEnumerator(context, state);
  }

  @Override
  public SimpleVersionedSerializer<DeltaSplit> getSplitSerializer() {
    return source.getSplitSerializer();
  }

  @Override
  public SimpleVersionedSerializer<EnumeratorState> getEnumeratorCheckpointSerializer() {
    return source.getEnumeratorCheckpointSerializer();
  }
}
