package dev.alluvium.benchmarks;

import java.util.Iterator;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.types.logical.RowType;

/** Rows that the benchmark makes itself, the same on every run. */
interface DataSet {
  String name();

  RowType type();

  Iterator<RowData> rows();
}
