package dev.alluvium.sql.internal.table;

import dev.alluvium.sql.internal.options.TableOptions;
import java.util.Set;
import org.apache.flink.api.common.RuntimeExecutionMode;
import org.apache.flink.configuration.ExecutionOptions;
import org.apache.flink.configuration.ReadableConfig;

/**
 * Flink refuses {@code DELETE} and {@code UPDATE} in streaming mode, its default, and does not say
 * what to do. It makes the table's source first, when only its stack shows the statement.
 */
final class StreamingDml {
  private static final String CONVERTER =
      "org.apache.flink.table.planner.operations.SqlNodeToOperationConversion";
  private static final Set<String> METHODS = Set.of("convertDelete", "convertUpdate");

  private StreamingDml() {}

  static void refuse(TableOptions options, ReadableConfig session) {
    if (session.get(ExecutionOptions.RUNTIME_MODE) == RuntimeExecutionMode.STREAMING
        && StackWalker.getInstance().walk(frames -> frames.anyMatch(StreamingDml::convertsDml))) {
      throw options.error(
          "DELETE and UPDATE do not run in streaming mode. First SET 'execution.runtime-mode' = 'batch'.");
    }
  }

  private static boolean convertsDml(StackWalker.StackFrame frame) {
    return frame.getClassName().equals(CONVERTER) && METHODS.contains(frame.getMethodName());
  }
}
