package dev.alluvium.engine.internal.filter;

import dev.alluvium.kernel.data.ColumnData;
import dev.alluvium.kernel.data.Values;
import dev.alluvium.kernel.types.DecimalType;
import dev.alluvium.kernel.types.DeltaType;
import java.math.BigInteger;
import java.util.Arrays;

/** The order of {@link Values#compare} between the rows of two columns, with no boxing. */
@FunctionalInterface
interface RowOrder {
  int compare(int leftRow, int rightRow);

  static RowOrder of(DeltaType type, ColumnData left, ColumnData right) {
    if (left instanceof ColumnData.Longs a && right instanceof ColumnData.Longs b) {
      return (i, j) -> Long.compare(a.get(i), b.get(j));
    }
    if (left instanceof ColumnData.Ints a && right instanceof ColumnData.Ints b) {
      return (i, j) -> Integer.compare(a.get(i), b.get(j));
    }
    if (left instanceof ColumnData.Booleans a && right instanceof ColumnData.Booleans b) {
      return (i, j) -> Boolean.compare(a.get(i), b.get(j));
    }
    // Adding zero turns -0.0 into 0.0.
    if (left instanceof ColumnData.Floats a && right instanceof ColumnData.Floats b) {
      return (i, j) -> Float.compare(a.get(i) + 0f, b.get(j) + 0f);
    }
    if (left instanceof ColumnData.Doubles a && right instanceof ColumnData.Doubles b) {
      return (i, j) -> Double.compare(a.get(i) + 0.0, b.get(j) + 0.0);
    }
    ColumnData.Bytes a = (ColumnData.Bytes) left;
    ColumnData.Bytes b = (ColumnData.Bytes) right;
    if (type instanceof DecimalType) {
      return (i, j) -> unscaled(a, i).compareTo(unscaled(b, j));
    }
    return (i, j) ->
        Arrays.compareUnsigned(
            a.buffer(i),
            a.start(i),
            a.start(i) + a.length(i),
            b.buffer(j),
            b.start(j),
            b.start(j) + b.length(j));
  }

  private static BigInteger unscaled(ColumnData.Bytes column, int row) {
    return new BigInteger(column.buffer(row), column.start(row), column.length(row));
  }
}
