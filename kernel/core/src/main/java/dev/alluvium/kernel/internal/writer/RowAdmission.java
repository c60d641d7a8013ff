package dev.alluvium.kernel.internal.writer;

import dev.alluvium.kernel.actions.Metadata;
import dev.alluvium.kernel.data.Batch;
import dev.alluvium.kernel.errors.DeltaException;
import dev.alluvium.kernel.errors.ErrorCode;
import dev.alluvium.kernel.internal.features.SchemaWalk;
import dev.alluvium.kernel.internal.features.TableProperty;
import dev.alluvium.kernel.types.StructField;
import dev.alluvium.kernel.types.StructType;
import java.util.List;
import java.util.Locale;
import java.util.Map;

/**
 * The step on whole batches that comes before partitioning: it makes the caller's rows into rows of
 * the table, and refuses those that break one of its rules.
 */
final class RowAdmission {
  private static final Map<String, String> COLUMN_RULES =
      Map.of(
          "delta.invariants", "an invariant",
          "delta.generationExpression", "a generation expression",
          "delta.identity.start", "identity values");

  private final InputColumns columns;
  private final ValueChecks checks;

  /** Refuses input that can never be admitted. */
  RowAdmission(Metadata metadata, StructType input) {
    this.columns = new InputColumns(metadata.schema(), input);
    this.checks = new ValueChecks(metadata.schema());
    refuseExpressions(metadata, columns.omitted());
    for (StructField field : columns.omitted()) {
      if (!field.nullable()) {
        throw new DeltaException(
            ErrorCode.SCHEMA_MISMATCH,
            "The column '" + field.name() + "' is NOT NULL, but the input lacks it. Provide it.");
      }
    }
  }

  Batch admit(Batch input) {
    Batch rows = columns.complete(input);
    checks.check(rows);
    return rows;
  }

  private static void refuseExpressions(Metadata metadata, List<StructField> omitted) {
    for (String key : metadata.properties().keySet()) {
      if (key.toLowerCase(Locale.ROOT).startsWith(TableProperty.CONSTRAINT_PREFIX)) {
        throw unsupported("The table has the CHECK constraint '" + key + "'");
      }
    }
    for (StructField field : SchemaWalk.fields(metadata.schema()).toList()) {
      for (String key : field.metadata().keySet()) {
        if (COLUMN_RULES.containsKey(key)) {
          throw unsupported(
              "The column '%s' has %s (%s)".formatted(field.name(), COLUMN_RULES.get(key), key));
        }
      }
    }
    for (StructField field : omitted) {
      if (field.metadata().containsKey("CURRENT_DEFAULT")) {
        throw unsupported("The omitted column '" + field.name() + "' has a default value");
      }
    }
  }

  private static DeltaException unsupported(String what) {
    return new DeltaException(
        ErrorCode.UNSUPPORTED_FEATURE,
        what + ", which this writer cannot honour. Drop it, or use another writer.");
  }
}
