package dev.alluvium.sql.internal.source;

import dev.alluvium.sql.internal.options.Option;
import java.util.List;

/** The options of a table that is read. */
public final class SourceOptions {
  public static final List<Option<?>> ALL = List.of();

  private SourceOptions() {}
}
