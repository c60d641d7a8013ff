package dev.alluvium.kernel.types;

import java.io.Serializable;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * A column, or a field of a struct.
 *
 * @param metadata JSON values: null, Boolean, Long, BigDecimal, String, and Lists and Maps of them
 */
public record StructField(
    String name, DeltaType type, boolean nullable, Map<String, @Nullable Object> metadata)
    implements Serializable {
  private static final String COMMENT = "comment";

  public StructField {
    metadata =
        metadata.isEmpty() ? Map.of() : Collections.unmodifiableMap(new LinkedHashMap<>(metadata));
  }

  /** A nullable field. */
  public static StructField of(String name, DeltaType type) {
    return new StructField(name, type, true, Map.of());
  }

  public static StructField notNull(String name, DeltaType type) {
    return new StructField(name, type, false, Map.of());
  }

  public StructField withName(String newName) {
    return new StructField(newName, type, nullable, metadata);
  }

  public StructField withType(DeltaType newType) {
    return new StructField(name, newType, nullable, metadata);
  }

  /** With one more entry of metadata, or another value for it. */
  public StructField withMetadata(String key, Object value) {
    Map<String, @Nullable Object> changed = new LinkedHashMap<>(metadata);
    changed.put(key, value);
    return new StructField(name, type, nullable, changed);
  }

  public Optional<String> comment() {
    return metadata.get(COMMENT) instanceof String text ? Optional.of(text) : Optional.empty();
  }

  /** Null removes the comment. */
  public StructField withComment(@Nullable String comment) {
    Map<String, @Nullable Object> changed = new LinkedHashMap<>(metadata);
    changed.compute(COMMENT, (key, old) -> comment);
    return new StructField(name, type, nullable, changed);
  }

  @Override
  public String toString() {
    return name + " " + type + (nullable ? "" : " not null");
  }
}
