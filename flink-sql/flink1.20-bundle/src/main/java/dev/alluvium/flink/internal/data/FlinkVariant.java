package dev.alluvium.flink.internal.data;

import dev.alluvium.kernel.data.StructsBuilder;
import java.util.Optional;
import org.apache.flink.table.data.ArrayData;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.types.DataType;

/** Flink 1.20 has no variant type. */
final class FlinkVariant {
  private FlinkVariant() {}

  static Optional<DataType> type() {
    return Optional.empty();
  }

  static ValueCopier copier(StructsBuilder to) {
    throw new IllegalStateException("Flink 1.20 has no " + to.type());
  }

  interface InRow extends RowData {}

  interface InArray extends ArrayData {}
}
