package dev.alluvium.flink.internal.sink;

import dev.alluvium.flink.internal.TableAccess;
import dev.alluvium.kernel.write.WrittenFile;
import java.util.List;
import org.apache.flink.runtime.state.KeyGroupRangeAssignment;
import org.apache.flink.streaming.api.connector.sink2.CommittableMessage;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.datastream.SingleOutputStreamOperator;
import org.apache.flink.streaming.api.transformations.PartitionTransformation;
import org.apache.flink.streaming.runtime.partitioner.KeyGroupStreamPartitioner;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.types.logical.RowType;

/** The steps that a sink with a primary key adds to its {@link SinkTopology}. */
final class UpsertTopology {
  private static final String LOCATE_NAME = "Delta locate";

  /** Part of the operator id in every savepoint, so it can never change. */
  private static final String LOCATE_UID = "delta-locate";

  private UpsertTopology() {}

  /**
   * Sends all changes of a key to one writer. The stream is not keyed, because in batch mode Flink
   * would then sort it, and lose the order of a key's changes.
   */
  static DataStream<RowData> shuffle(DataStream<RowData> input, RowType rows, List<String> key) {
    return new DataStream<>(
        input.getExecutionEnvironment(),
        new PartitionTransformation<>(
            input.getTransformation(),
            new KeyGroupStreamPartitioner<>(
                new KeyHash(rows, key),
                KeyGroupRangeAssignment.DEFAULT_LOWER_BOUND_MAX_PARALLELISM)));
  }

  /** The writers' files, each writer's in their order, and the locators' hints among them. */
  static DataStream<CommittableMessage<WrittenFile>> locate(
      DataStream<CommittableMessage<WrittenFile>> files, TableAccess access) {
    SingleOutputStreamOperator<CommittableMessage<WrittenFile>> hints =
        files.broadcast().transform(LOCATE_NAME, files.getType(), new LocateOperator(access));
    // Flink refuses a uid here unless the sink has one. The commit operator follows this one.
    if (files.getTransformation().getInputs().stream()
        .anyMatch(writer -> writer.getUid() != null)) {
      hints.uid(LOCATE_UID);
    }
    return files.union(hints);
  }
}
