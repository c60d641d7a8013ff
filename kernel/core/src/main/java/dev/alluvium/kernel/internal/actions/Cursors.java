package dev.alluvium.kernel.internal.actions;

import dev.alluvium.kernel.data.Cursor;
import java.util.List;
import java.util.function.Supplier;

/** Joins streams of the log. */
public final class Cursors {
  private Cursors() {}

  /** The elements of each part in turn. A part is opened only when the one before has ended. */
  public static <T> Cursor<T> inTurn(List<Supplier<Cursor<T>>> parts) {
    return Cursor.<Supplier<Cursor<T>>>of(parts).flatMap(Supplier::get);
  }
}
