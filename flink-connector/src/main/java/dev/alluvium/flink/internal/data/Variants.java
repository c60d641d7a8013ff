package dev.alluvium.flink.internal.data;

import dev.alluvium.kernel.data.BytesBuilder;
import dev.alluvium.kernel.data.StructsBuilder;
import dev.alluvium.kernel.errors.DeltaException;
import dev.alluvium.kernel.errors.ErrorCode;
import dev.alluvium.kernel.types.DeltaType;
import dev.alluvium.kernel.types.Primitive;
import dev.alluvium.kernel.types.StructField;
import dev.alluvium.kernel.types.StructType;
import java.util.List;
import org.apache.flink.table.api.DataTypes;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.types.DataType;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.LogicalTypeRoot;
import org.apache.flink.table.types.logical.RowType;

/**
 * The two ways to declare a variant: as Flink's {@code VARIANT}, from 2.1 on, or on any version as
 * a row of its two binary parts.
 */
public final class Variants {
  private static final List<String> PARTS = List.of("value", "metadata");
  private static final int VERSION_BITS = 0x0F;
  private static final int ENCODING_VERSION = 1;

  private Variants() {}

  /** Whether this is Flink's {@code VARIANT}, whose constant older versions lack. */
  public static boolean isVariant(LogicalType type) {
    return type.getTypeRoot().name().equals("VARIANT");
  }

  /** Whether this is {@code ROW<value BYTES, metadata BYTES>}. */
  static boolean isParts(LogicalType type) {
    return type instanceof RowType row
        && row.getFieldNames().equals(PARTS)
        && row.getChildren().stream().allMatch(part -> part.is(LogicalTypeRoot.VARBINARY));
  }

  /** Whether this is what {@link #isParts a row of the parts} becomes in Delta. */
  static boolean isParts(DeltaType type) {
    return type instanceof StructType struct
        && struct.names().equals(PARTS)
        && struct.fields().stream().map(StructField::type).allMatch(Primitive.BINARY::equals);
  }

  /** The type of a variant that nobody declared. */
  static DataType flinkType() {
    return FlinkVariant.type()
        .orElseGet(
            () ->
                DataTypes.ROW(
                    PARTS.stream().map(part -> DataTypes.FIELD(part, DataTypes.BYTES())).toList()));
  }

  /** For a row of the parts. It checks that both are there, and the encoding's version. */
  static ValueCopier partsCopier(StructsBuilder to, String column) {
    return (row, position) -> {
      RowData parts = row.getRow(position, PARTS.size());
      byte[] value = parts.isNullAt(0) ? new byte[0] : parts.getBinary(0);
      byte[] metadata = parts.isNullAt(1) ? new byte[0] : parts.getBinary(1);
      if (value.length == 0
          || metadata.length == 0
          || (metadata[0] & VERSION_BITS) != ENCODING_VERSION) {
        throw new DeltaException(
            ErrorCode.CONSTRAINT_VIOLATED,
            "A value of column '%s' is not an encoded variant.".formatted(column)
                + " Give both parts as they were read, or null for the whole.");
      }
      return append(value, metadata, to);
    };
  }

  static long append(byte[] value, byte[] metadata, StructsBuilder to) {
    ((BytesBuilder) to.field(0)).append(value);
    ((BytesBuilder) to.field(1)).append(metadata);
    to.endStruct();
    return (long) value.length + metadata.length;
  }
}
