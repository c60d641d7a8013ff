package dev.alluvium.flink.internal.data;

import org.apache.flink.table.data.RowData;

/** Appends one field of a row, which is not null, to the column builder that it was made for. */
@FunctionalInterface
interface ValueCopier {
  /** Returns about the bytes appended, or 0 for a value of a fixed size. */
  long copy(RowData row, int position);
}
