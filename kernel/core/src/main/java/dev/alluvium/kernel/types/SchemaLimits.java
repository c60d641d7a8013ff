package dev.alluvium.kernel.types;

import dev.alluvium.kernel.errors.DeltaException;
import dev.alluvium.kernel.errors.ErrorCode;

/** How wide and how deep a schema may be. Code that walks one may then recurse. */
final class SchemaLimits {
  private static final int MAX_COLUMNS = 25_000;
  private static final int MAX_DEPTH = 100;

  private SchemaLimits() {}

  static StructType check(StructType schema) {
    if (columnsWithin(schema, 0) > MAX_COLUMNS) {
      throw new DeltaException(
          ErrorCode.UNSUPPORTED_FEATURE,
          "The schema is over the limit of %s columns, nested ones included. Split the table, or keep sparse columns in a map or a variant."
              .formatted(MAX_COLUMNS));
    }
    return schema;
  }

  private static long columnsWithin(DeltaType type, int depth) {
    if (depth > MAX_DEPTH) {
      throw new DeltaException(
          ErrorCode.UNSUPPORTED_FEATURE,
          "The schema is nested over the limit of %s levels. Flatten it, or keep the deep part in a variant."
              .formatted(MAX_DEPTH));
    }
    long columns = 0;
    if (type instanceof StructType struct) {
      for (StructField field : struct.fields()) {
        columns += 1 + columnsWithin(field.type(), depth + 1);
      }
    } else if (type instanceof ArrayType array) {
      columns = 1 + columnsWithin(array.element(), depth + 1);
    } else if (type instanceof MapType map) {
      columns = 2 + columnsWithin(map.key(), depth + 1) + columnsWithin(map.value(), depth + 1);
    }
    return columns;
  }
}
