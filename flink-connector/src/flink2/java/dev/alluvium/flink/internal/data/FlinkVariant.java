package dev.alluvium.flink.internal.data;

import dev.alluvium.kernel.data.StructsBuilder;
import java.util.Arrays;
import java.util.Optional;
import org.apache.flink.table.api.DataTypes;
import org.apache.flink.table.data.ArrayData;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.types.DataType;
import org.apache.flink.table.types.logical.LogicalTypeRoot;
import org.apache.flink.types.variant.BinaryVariant;
import org.apache.flink.types.variant.Variant;

/** Flink's own variant type, which 2.0 lacks. */
final class FlinkVariant {
  private static final boolean EXISTS =
      Arrays.stream(LogicalTypeRoot.values()).anyMatch(root -> root.name().equals("VARIANT"));

  private FlinkVariant() {}

  static Optional<DataType> type() {
    return EXISTS ? Optional.of(Since2_1.type()) : Optional.empty();
  }

  /** For a field of {@link #type}. */
  static ValueCopier copier(StructsBuilder to) {
    return Since2_1.copier(to);
  }

  /** A row whose variants are stored as rows of their two parts. */
  interface InRow extends RowData {
    @Override
    default Variant getVariant(int pos) {
      return Since2_1.join(getRow(pos, 2));
    }
  }

  /** An array whose variants are stored as rows of their two parts. */
  interface InArray extends ArrayData {
    @Override
    default Variant getVariant(int pos) {
      return Since2_1.join(getRow(pos, 2));
    }
  }

  private static final class Since2_1 {
    static DataType type() {
      return DataTypes.VARIANT();
    }

    static Variant join(RowData parts) {
      return new BinaryVariant(parts.getBinary(0), parts.getBinary(1));
    }

    static ValueCopier copier(StructsBuilder to) {
      return (row, position) -> {
        BinaryVariant variant = (BinaryVariant) row.getVariant(position);
        return Variants.append(variant.getValue(), variant.getMetadata(), to);
      };
    }
  }
}
