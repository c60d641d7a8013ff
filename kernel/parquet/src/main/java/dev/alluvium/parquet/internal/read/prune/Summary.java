package dev.alluvium.parquet.internal.read.prune;

import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** What statistics tell about one column in a range of rows. */
record Summary(RowRange rows, boolean maybeNulls, boolean maybeValues, @Nullable Bounds bounds) {

  boolean mayHold(Predicate<Bounds> test) {
    return maybeValues && (bounds == null || test.test(bounds));
  }
}
