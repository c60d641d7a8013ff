package dev.alluvium.flink.internal.source.reader;

import dev.alluvium.flink.internal.source.WorkRequest.Checkpoints;
import org.apache.flink.api.connector.source.RichSourceReaderContext;
import org.apache.flink.api.connector.source.SourceReaderContext;
import org.apache.flink.configuration.CheckpointingOptions;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.streaming.api.operators.StreamingRuntimeContext;

/** Finds out how a reader's job takes checkpoints. In doubt, it counts on none. */
final class JobCheckpoints {
  private JobCheckpoints() {}

  static Checkpoints of(SourceReaderContext context) {
    if (!(context instanceof RichSourceReaderContext rich
        && rich.getRuntimeContext() instanceof StreamingRuntimeContext task)) {
      return Checkpoints.NONE;
    }
    Configuration job = task.getJobConfiguration();
    if (!CheckpointingOptions.isCheckpointingEnabled(job)
        || !job.get(CheckpointingOptions.ENABLE_CHECKPOINTS_AFTER_TASKS_FINISH)) {
      return Checkpoints.NONE;
    }
    return CheckpointingOptions.isUnalignedCheckpointEnabled(job)
        ? Checkpoints.UNALIGNED
        : Checkpoints.ALIGNED;
  }
}
