package dev.alluvium.flink.sink;

/** How the rows of a partitioned table reach the writers. */
public enum Shuffle {
  /**
   * In streaming mode, as {@link #PARTITION}, but a busy partition is spread over as many writers
   * as its share of the rows calls for. In batch mode, as {@link #NONE}.
   */
  AUTO,
  /** As they come. Every writer may write a file for every partition. */
  NONE,
  /** All rows of a partition go to one writer. */
  PARTITION
}
