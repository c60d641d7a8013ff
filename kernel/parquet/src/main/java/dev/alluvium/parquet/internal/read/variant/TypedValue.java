package dev.alluvium.parquet.internal.read.variant;

import dev.alluvium.kernel.data.ColumnData;
import dev.alluvium.kernel.types.DeltaType;

/** The {@code typed_value} of a shredded group. */
interface TypedValue {
  /** The type to read it as, with every leaf left in its physical type. */
  DeltaType layout();

  /** Appends the encoding of a row that is not null. */
  void encode(ColumnData column, int row, FieldNames names, VariantBuffer out);
}
