package dev.alluvium.flink.sink;

import java.io.IOException;
import java.util.concurrent.FutureTask;
import org.apache.flink.runtime.checkpoint.CheckpointOptions;
import org.apache.flink.runtime.state.CheckpointStreamFactory;
import org.apache.flink.streaming.api.operators.AbstractStreamOperator;
import org.apache.flink.streaming.api.operators.OneInputStreamOperator;
import org.apache.flink.streaming.api.operators.OperatorSnapshotFutures;
import org.apache.flink.streaming.runtime.streamrecord.StreamRecord;
import org.apache.flink.table.data.RowData;

/** Passes rows on, and makes every third checkpoint abort without failing the job. */
final class CheckpointSpoiler extends AbstractStreamOperator<RowData>
    implements OneInputStreamOperator<RowData, RowData> {
  private static final long serialVersionUID = 1L;

  @Override
  public void processElement(StreamRecord<RowData> element) {
    output.collect(element);
  }

  @Override
  public OperatorSnapshotFutures snapshotState(
      long id, long time, CheckpointOptions options, CheckpointStreamFactory streams)
      throws Exception {
    OperatorSnapshotFutures state = super.snapshotState(id, time, options, streams);
    if (id % 3 == 0) {
      state.setOperatorStateRawFuture(
          new FutureTask<>(
              () -> {
                throw new IOException("spoilt checkpoint");
              }));
    }
    return state;
  }
}
