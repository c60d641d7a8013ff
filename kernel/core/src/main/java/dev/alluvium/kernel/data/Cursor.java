package dev.alluvium.kernel.data;

import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** A stream that is pulled by one thread at a time. Close it, whether or not it has ended. */
public interface Cursor<T> extends AutoCloseable {
  /** The next element, or null at the end and from then on. */
  @Nullable T next();

  @Override
  void close();

  /** A cursor over a list that holds no null. */
  static <T> Cursor<T> of(List<? extends T> elements) {
    Iterator<? extends T> iterator = elements.iterator();
    return new Cursor<>() {
      @Override
      public @Nullable T next() {
        return iterator.hasNext() ? iterator.next() : null;
      }

      @Override
      public void close() {}
    };
  }

  /** Passes every remaining element to the action, then closes this cursor. */
  default void forEach(Consumer<? super T> action) {
    try (Cursor<T> self = this) {
      for (T element = self.next(); element != null; element = self.next()) {
        action.accept(element);
      }
    }
  }

  /** Holds every remaining element in memory, then closes this cursor. */
  default List<T> toList() {
    List<T> elements = new ArrayList<>();
    forEach(elements::add);
    return elements;
  }

  /** Converts each element, and leaves out those that become null. The result owns this cursor. */
  default <R> Cursor<R> map(Function<? super T, ? extends @Nullable R> convert) {
    Cursor<T> source = this;
    return new Cursor<>() {
      @Override
      public @Nullable R next() {
        for (T element = source.next(); element != null; element = source.next()) {
          R converted = convert.apply(element);
          if (converted != null) {
            return converted;
          }
        }
        return null;
      }

      @Override
      public void close() {
        source.close();
      }
    };
  }

  /**
   * Expands each element in turn, with one inner cursor open at a time. The result owns this one.
   */
  default <R> Cursor<R> flatMap(Function<? super T, Cursor<R>> expand) {
    Cursor<T> source = this;
    return new Cursor<>() {
      private Cursor<R> inner = Cursor.of(List.of());

      @Override
      public @Nullable R next() {
        R element;
        while ((element = inner.next()) == null) {
          inner.close();
          inner = Cursor.of(List.of());
          T outer = source.next();
          if (outer == null) {
            return null;
          }
          inner = expand.apply(outer);
        }
        return element;
      }

      @Override
      public void close() {
        try (source) {
          inner.close();
        }
      }
    };
  }
}
