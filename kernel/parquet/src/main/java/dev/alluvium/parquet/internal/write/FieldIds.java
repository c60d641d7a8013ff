package dev.alluvium.parquet.internal.write;

import dev.alluvium.kernel.engine.FieldHints;
import dev.alluvium.kernel.types.StructField;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * The field ids that {@link FieldHints} give to a field and to the parts of its arrays and maps.
 *
 * @param path the key of this node among the nested ids
 */
record FieldIds(Optional<Integer> own, String path, Map<?, ?> nested) {
  static FieldIds of(StructField field) {
    return new FieldIds(
        asId(field.metadata().get(FieldHints.PARQUET_FIELD_ID)),
        field.name(),
        field.metadata().get(FieldHints.PARQUET_NESTED_IDS) instanceof Map<?, ?> ids
            ? ids
            : Map.of());
  }

  /** The ids of the {@code element}, {@code key} or {@code value} of this node. */
  FieldIds part(String name) {
    String partPath = path + "." + name;
    return new FieldIds(asId(nested.get(partPath)), partPath, nested);
  }

  private static Optional<Integer> asId(@Nullable Object hint) {
    return hint instanceof Number id
        ? Optional.of(Math.toIntExact(id.longValue()))
        : Optional.empty();
  }
}
