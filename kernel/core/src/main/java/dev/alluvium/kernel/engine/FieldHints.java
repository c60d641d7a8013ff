package dev.alluvium.kernel.engine;

/** Keys of field metadata by which the kernel instructs the handlers. */
public final class FieldHints {
  /** A Long: the Parquet field id to write, and to match by instead of the name when reading. */
  public static final String PARQUET_FIELD_ID = "parquet.field.id";

  /**
   * A Map from a dotted path, such as {@code col.element} or {@code col.value.key}, to the Long
   * field id to write for that part of an array or map. The path starts with this field's name.
   */
  public static final String PARQUET_NESTED_IDS = "parquet.field.nested.ids";

  /** A Boolean on a string field: its values are JSON text, read and written as they stand. */
  public static final String RAW_JSON = "json.raw";

  private FieldHints() {}
}
