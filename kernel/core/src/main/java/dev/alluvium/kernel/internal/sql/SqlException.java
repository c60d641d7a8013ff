package dev.alluvium.kernel.internal.sql;

import java.util.Objects;

/** An expression that cannot be compiled, or that fails on a row. The message is a clause. */
public final class SqlException extends RuntimeException {
  private static final long serialVersionUID = 1L;

  SqlException(String reason) {
    super(reason);
  }

  SqlException(RuntimeException cause) {
    super(
        Objects.requireNonNullElse(cause.getMessage(), cause.toString()).replaceFirst("\\.$", ""),
        cause);
  }

  static SqlException unsupported(String what) {
    return new SqlException(what + " is not supported");
  }
}
