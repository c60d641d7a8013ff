package dev.alluvium.sql.internal.sink;

import dev.alluvium.sql.internal.options.Option;
import java.util.List;

/** The options of a table that is written. */
public final class SinkOptions {
  public static final List<Option<?>> ALL = List.of();

  private SinkOptions() {}
}
