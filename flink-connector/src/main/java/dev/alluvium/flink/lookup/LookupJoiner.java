package dev.alluvium.flink.lookup;

import java.io.Serializable;
import java.util.List;
import org.apache.flink.table.data.RowData;
import org.apache.flink.util.Collector;

/** Combines an element of a stream with the rows that its key found. */
@FunctionalInterface
public interface LookupJoiner<T, R> extends Serializable {
  /** Is called once for each element, also if it found no row. */
  void join(T element, List<RowData> rows, Collector<R> out) throws Exception;
}
