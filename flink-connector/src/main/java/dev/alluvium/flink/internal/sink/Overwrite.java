package dev.alluvium.flink.internal.sink;

import dev.alluvium.kernel.expressions.Condition;
import dev.alluvium.kernel.write.Transaction;
import java.io.Serializable;

/** The rows that a job replaces. */
public sealed interface Overwrite extends Serializable {
  void applyTo(Transaction commit);

  /** The rows that match. */
  record Where(Condition rows) implements Overwrite {
    @Override
    public void applyTo(Transaction commit) {
      commit.overwrite(rows);
    }
  }

  /** The partitions that the job writes. */
  record WrittenPartitions() implements Overwrite {
    @Override
    public void applyTo(Transaction commit) {
      commit.overwritePartitions();
    }
  }
}
