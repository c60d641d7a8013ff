package dev.alluvium.kernel.data;

import dev.alluvium.kernel.types.ArrayType;
import dev.alluvium.kernel.types.DeltaType;
import dev.alluvium.kernel.types.MapType;
import dev.alluvium.kernel.types.Shape;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * Collects the values of one column. Cast it to the subclass of its {@link Shape} to append
 * unboxed.
 */
public abstract sealed class ColumnBuilder
    permits BooleansBuilder,
        IntsBuilder,
        LongsBuilder,
        FloatsBuilder,
        DoublesBuilder,
        BytesBuilder,
        StructsBuilder,
        ListsBuilder,
        MapsBuilder {
  private static final int MIN_CAPACITY = 8;

  private final DeltaType type;
  private long @Nullable [] nulls;
  private int previousSize;
  int size;

  ColumnBuilder(DeltaType type) {
    this.type = type;
  }

  /** An empty builder, of the subclass for the type's {@link Shape}. */
  public static ColumnBuilder of(DeltaType type) {
    return switch (type.shape()) {
      case BOOLEANS -> new BooleansBuilder(type);
      case INTS -> new IntsBuilder(type);
      case LONGS -> new LongsBuilder(type);
      case FLOATS -> new FloatsBuilder(type);
      case DOUBLES -> new DoublesBuilder(type);
      case BYTES -> new BytesBuilder(type);
      case STRUCTS -> new StructsBuilder(type);
      case LISTS -> new ListsBuilder((ArrayType) type);
      case MAPS -> new MapsBuilder((MapType) type);
    };
  }

  public final DeltaType type() {
    return type;
  }

  public final int size() {
    return size;
  }

  public final void appendNull() {
    int word = size >>> 6;
    if (nulls == null) {
      nulls = new long[word + 1];
    } else if (word >= nulls.length) {
      nulls = Arrays.copyOf(nulls, 2 * word);
    }
    nulls[word] |= 1L << size;
    appendFiller();
  }

  /** Appends one of the {@link Values}. After a failure the builder must not be used. */
  public final void appendValue(@Nullable Object value) {
    if (value == null) {
      appendNull();
    } else {
      Values.check(type, value);
      appendPresent(value);
    }
  }

  /** Copies a row of a column that has the same type. */
  public final void appendFrom(ColumnData source, int row) {
    if (source.isNull(row)) {
      appendNull();
    } else {
      appendPresent(source, row);
    }
  }

  /** The bytes of the values appended so far. Spare capacity is not counted. */
  public abstract long bufferedBytes();

  /** Hands over the values without copying them, and leaves this builder empty. */
  public final ColumnData build() {
    ColumnData column = finish(nulls == null ? null : Arrays.copyOf(nulls, (size + 63) >>> 6));
    nulls = null;
    previousSize = size;
    size = 0;
    return column;
  }

  /** A reused builder starts at the size of its last column, so a steady stream never regrows. */
  final int nextCapacity() {
    return Math.max(Math.max(MIN_CAPACITY, previousSize), 2 * size);
  }

  abstract void appendPresent(ColumnData source, int row);

  abstract void appendPresent(Object value);

  /** Takes up the slot of a null row. */
  abstract void appendFiller();

  abstract ColumnData finish(long @Nullable [] nulls);
}
