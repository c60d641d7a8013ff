package dev.alluvium.oracle;

import java.util.List;

/** Spark refused a statement, or its job failed. The message holds Spark's chain of causes. */
public final class SparkFailure extends RuntimeException {
  private static final long serialVersionUID = 1L;

  SparkFailure(String sql, List<String> causes) {
    super(String.join("\nCaused by: ", causes) + "\nStatement: " + sql);
  }
}
