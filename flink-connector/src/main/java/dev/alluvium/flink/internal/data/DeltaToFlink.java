package dev.alluvium.flink.internal.data;

import dev.alluvium.kernel.types.ArrayType;
import dev.alluvium.kernel.types.DecimalType;
import dev.alluvium.kernel.types.DeltaType;
import dev.alluvium.kernel.types.MapType;
import dev.alluvium.kernel.types.Primitive;
import dev.alluvium.kernel.types.StructType;
import org.apache.flink.table.api.DataTypes;
import org.apache.flink.table.types.DataType;
import org.apache.flink.table.types.logical.RowType;

/** The Flink types of a table whose reader declares none. */
public final class DeltaToFlink {
  private DeltaToFlink() {}

  public static RowType rowType(StructType struct) {
    return (RowType) type(struct, false).getLogicalType();
  }

  static DataType type(DeltaType type, boolean nullable) {
    DataType flink;
    if (type instanceof DecimalType decimal) {
      flink = DataTypes.DECIMAL(decimal.precision(), decimal.scale());
    } else if (type instanceof ArrayType array) {
      flink = DataTypes.ARRAY(type(array.element(), array.containsNull()));
    } else if (type instanceof MapType map) {
      flink = DataTypes.MAP(type(map.key(), true), type(map.value(), map.valueContainsNull()));
    } else if (type instanceof StructType struct) {
      flink =
          DataTypes.ROW(
              struct.fields().stream()
                  .map(field -> DataTypes.FIELD(field.name(), type(field.type(), field.nullable())))
                  .toList());
    } else {
      flink = primitive((Primitive) type);
    }
    return nullable || type == Primitive.VOID ? flink : flink.notNull();
  }

  private static DataType primitive(Primitive type) {
    return switch (type) {
      case BOOLEAN -> DataTypes.BOOLEAN();
      case BYTE -> DataTypes.TINYINT();
      case SHORT -> DataTypes.SMALLINT();
      case INT -> DataTypes.INT();
      case LONG -> DataTypes.BIGINT();
      case FLOAT -> DataTypes.FLOAT();
      case DOUBLE -> DataTypes.DOUBLE();
      // Flink's own NULL type cannot be the type of a column.
      case STRING, VOID -> DataTypes.STRING();
      case BINARY -> DataTypes.BYTES();
      case DATE -> DataTypes.DATE();
      case TIMESTAMP -> DataTypes.TIMESTAMP_LTZ(6);
      case TIMESTAMP_NTZ -> DataTypes.TIMESTAMP(6);
      case VARIANT -> Variants.flinkType();
      case INTERVAL_YEAR_MONTH -> DataTypes.INTERVAL(DataTypes.YEAR(4), DataTypes.MONTH());
      case INTERVAL_DAY_TIME -> DataTypes.INTERVAL(DataTypes.DAY(6), DataTypes.SECOND(3));
    };
  }
}
