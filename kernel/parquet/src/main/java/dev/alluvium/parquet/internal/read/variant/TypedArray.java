package dev.alluvium.parquet.internal.read.variant;

import dev.alluvium.kernel.data.ColumnData;
import dev.alluvium.kernel.types.ArrayType;
import dev.alluvium.kernel.types.DeltaType;

/** A {@code typed_value} that is a list of shredded elements. */
record TypedArray(ShreddedValue element) implements TypedValue {
  @Override
  public DeltaType layout() {
    return new ArrayType(element.layout(), true);
  }

  @Override
  public void encode(ColumnData column, int row, FieldNames names, VariantBuffer out) {
    ColumnData.Lists lists = (ColumnData.Lists) column;
    int start = out.size();
    int[] offsets = new int[lists.length(row)];
    for (int i = 0; i < offsets.length; i++) {
      offsets[i] = out.size() - start;
      element.encodeOrNull(lists.elements(), lists.offset(row) + i, names, out);
    }
    out.endArray(start, offsets);
  }
}
