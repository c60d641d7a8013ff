package dev.alluvium.kernel.data;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.alluvium.kernel.types.Shape;
import java.util.Arrays;

/**
 * The immutable values of one column in a batch. The {@link Shape} of the column's type says which
 * interface it has. The value of a null row is undefined, and so are the fields of a null struct.
 */
public sealed interface ColumnData {
  boolean isNull(int row);

  /** Booleans. */
  non-sealed interface Booleans extends ColumnData {
    boolean get(int row);
  }

  /** Bytes, shorts, integers and dates. */
  non-sealed interface Ints extends ColumnData {
    int get(int row);
  }

  /** Longs, timestamps, and unscaled decimals of up to 18 digits. */
  non-sealed interface Longs extends ColumnData {
    long get(int row);
  }

  /** Floats. */
  non-sealed interface Floats extends ColumnData {
    float get(int row);
  }

  /** Doubles. */
  non-sealed interface Doubles extends ColumnData {
    double get(int row);
  }

  /** Strings, binaries and wide decimals, each a slice of a buffer that must not be changed. */
  non-sealed interface Bytes extends ColumnData {
    byte[] buffer(int row);

    int start(int row);

    int length(int row);

    /** A copy of the value. */
    default byte[] copy(int row) {
      return Arrays.copyOfRange(buffer(row), start(row), start(row) + length(row));
    }

    /** The value, decoded as UTF-8. */
    default String string(int row) {
      return new String(buffer(row), start(row), length(row), UTF_8);
    }
  }

  /** Structs and variants. Fields have the row numbering of their parent. */
  non-sealed interface Structs extends ColumnData {
    ColumnData field(int index);
  }

  /** Arrays, each a range of rows in one column of elements. */
  non-sealed interface Lists extends ColumnData {
    int offset(int row);

    int length(int row);

    ColumnData elements();
  }

  /** Maps, each a range of rows in a column of keys and a column of values. */
  non-sealed interface Maps extends ColumnData {
    int offset(int row);

    int length(int row);

    ColumnData keys();

    ColumnData values();
  }
}
