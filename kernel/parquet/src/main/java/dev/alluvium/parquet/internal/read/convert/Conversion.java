package dev.alluvium.parquet.internal.read.convert;

import dev.alluvium.kernel.data.ColumnData;

/**
 * Turns a freshly decoded column of a physical type into one of the requested type. It may change
 * the column's arrays in place. Null rows hold zero or a copy of another row's value.
 */
public interface Conversion {
  Conversion NONE = (column, size) -> column;

  ColumnData apply(ColumnData column, int size);

  default Conversion then(Conversion next) {
    return (column, size) -> next.apply(apply(column, size), size);
  }
}
