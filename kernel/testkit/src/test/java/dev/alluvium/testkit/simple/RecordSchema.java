package dev.alluvium.testkit.simple;

import dev.alluvium.kernel.engine.FieldHints;
import dev.alluvium.kernel.types.ArrayType;
import dev.alluvium.kernel.types.DecimalType;
import dev.alluvium.kernel.types.DeltaType;
import dev.alluvium.kernel.types.MapType;
import dev.alluvium.kernel.types.Primitive;
import dev.alluvium.kernel.types.Shape;
import dev.alluvium.kernel.types.StructType;
import org.apache.parquet.schema.LogicalTypeAnnotation;
import org.apache.parquet.schema.MessageType;
import org.apache.parquet.schema.PrimitiveType.PrimitiveTypeName;
import org.apache.parquet.schema.Type;
import org.apache.parquet.schema.Types;

/** The Parquet schema for a Delta one. */
final class RecordSchema {
  private RecordSchema() {}

  static MessageType of(StructType schema) {
    return new MessageType("row", fields(schema));
  }

  private static Type[] fields(StructType struct) {
    return struct.fields().stream()
        .map(
            field -> {
              Type type = type(field.name(), field.type(), field.nullable());
              return field.metadata().get(FieldHints.PARQUET_FIELD_ID) instanceof Long id
                  ? type.withId(id.intValue())
                  : type;
            })
        .toArray(Type[]::new);
  }

  private static Type type(String name, DeltaType type, boolean nullable) {
    Type.Repetition repetition = nullable ? Type.Repetition.OPTIONAL : Type.Repetition.REQUIRED;
    if (type instanceof ArrayType array) {
      return Types.list(repetition)
          .element(type("element", array.element(), array.containsNull()))
          .named(name);
    }
    if (type instanceof MapType map) {
      return Types.map(repetition)
          .key(type("key", map.key(), false))
          .value(type("value", map.value(), map.valueContainsNull()))
          .named(name);
    }
    if (type.shape() == Shape.STRUCTS) {
      return Types.buildGroup(repetition).addFields(fields(StructType.layoutOf(type))).named(name);
    }
    PrimitiveTypeName stored =
        switch (type instanceof DecimalType ? Shape.BYTES : type.shape()) {
          case BOOLEANS -> PrimitiveTypeName.BOOLEAN;
          case INTS -> PrimitiveTypeName.INT32;
          case LONGS -> PrimitiveTypeName.INT64;
          case FLOATS -> PrimitiveTypeName.FLOAT;
          case DOUBLES -> PrimitiveTypeName.DOUBLE;
          default -> PrimitiveTypeName.BINARY;
        };
    return Types.primitive(stored, repetition).as(annotation(type)).named(name);
  }

  private static LogicalTypeAnnotation annotation(DeltaType type) {
    if (type instanceof DecimalType decimal) {
      return LogicalTypeAnnotation.decimalType(decimal.scale(), decimal.precision());
    }
    return switch ((Primitive) type) {
      case STRING -> LogicalTypeAnnotation.stringType();
      case DATE -> LogicalTypeAnnotation.dateType();
      case TIMESTAMP, TIMESTAMP_NTZ ->
          LogicalTypeAnnotation.timestampType(
              type == Primitive.TIMESTAMP, LogicalTypeAnnotation.TimeUnit.MICROS);
      default -> null;
    };
  }
}
