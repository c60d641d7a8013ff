package dev.alluvium.shell;

/** A failure whose message is all that the user needs. */
final class ShellException extends RuntimeException {
  private static final long serialVersionUID = 1L;

  ShellException(String message) {
    super(message);
  }
}
