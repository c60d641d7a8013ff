package dev.alluvium.sql.internal.sink;

import java.util.List;
import org.apache.flink.table.factories.DynamicTableFactory.Context;

/**
 * Notices an {@code OPTIONS} hint on the table of a {@code DELETE}. Flink gives it only to the
 * table's source, which it makes just before the sink, on the same thread.
 */
public final class TargetHint {
  /** A table's name and a hash of its options, which may hold secrets. */
  private static final ThreadLocal<List<Object>> LAST_SOURCE = ThreadLocal.withInitial(List::of);

  private TargetHint() {}

  public static void noteSource(Context source) {
    LAST_SOURCE.set(describe(source));
  }

  /** The answer means nothing for any statement but a {@code DELETE} without a subquery. */
  static boolean isOn(Context sink) {
    List<Object> source = LAST_SOURCE.get();
    LAST_SOURCE.remove();
    List<Object> own = describe(sink);
    return source.contains(own.get(0)) && !source.equals(own);
  }

  private static List<Object> describe(Context table) {
    return List.of(
        table.getObjectIdentifier().asSummaryString(),
        table.getCatalogTable().getOptions().hashCode());
  }
}
