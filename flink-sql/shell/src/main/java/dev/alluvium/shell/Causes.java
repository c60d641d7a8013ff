package dev.alluvium.shell;

import java.util.stream.Collectors;

/** Picks the one message that matters from the many layers that Flink wraps around it. */
final class Causes {
  private static final String ABOUT_A_TABLE = "Delta table ";
  private static final int MAX_LINES = 12;

  private Causes() {}

  /** The deepest message that names a Delta table, else the deepest of all. */
  static String describe(Throwable failure) {
    if (failure instanceof ShellException) {
      return String.valueOf(failure.getMessage());
    }
    String deepest = failure.toString();
    String aboutTable = null;
    for (Throwable cause = failure; cause != null; cause = cause.getCause()) {
      String message = cause.getMessage();
      if (message == null || message.isBlank()) {
        continue;
      }
      // The JDK's messages are often only a file or class name, which says little by itself.
      deepest = cause.getClass().getName().startsWith("java.") ? cause.toString() : message;
      if (message.contains(ABOUT_A_TABLE)) {
        aboutTable = message;
      }
    }
    return withoutStack(aboutTable == null ? deepest : aboutTable);
  }

  /** What crossed the cluster's REST API has its stack trace inside the message. */
  private static String withoutStack(String message) {
    String[] causes = message.split("\nCaused by: ", -1);
    return causes[causes.length - 1]
        .lines()
        .takeWhile(line -> !line.startsWith("\tat "))
        .limit(MAX_LINES)
        .collect(Collectors.joining("\n"))
        .replaceFirst("^([\\w.$]+: )+(?=" + ABOUT_A_TABLE + ")", "")
        .strip();
  }
}
