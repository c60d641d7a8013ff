package dev.alluvium.kernel.types;

import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Collectors;

/** Named fields in order. A table's schema is one of these. */
public record StructType(List<StructField> fields) implements DeltaType {
  /** The children of a variant column in a batch. */
  public static final StructType VARIANT_LAYOUT =
      of(
          StructField.notNull("value", Primitive.BINARY),
          StructField.notNull("metadata", Primitive.BINARY));

  public StructType {
    fields = FieldList.copyOf(fields);
  }

  public static StructType of(StructField... fields) {
    return new StructType(List.of(fields));
  }

  /** The children of a column whose shape is {@link Shape#STRUCTS}: a struct or a variant. */
  public static StructType layoutOf(DeltaType type) {
    return type == Primitive.VARIANT ? VARIANT_LAYOUT : (StructType) type;
  }

  /** Parses the log's form of a schema. */
  public static StructType fromJson(String json) {
    return SchemaJson.parse(json);
  }

  /** The log's form of this schema. */
  public String toJson() {
    return SchemaJson.print(this);
  }

  public int size() {
    return fields.size();
  }

  public StructField field(int index) {
    return fields.get(index);
  }

  public List<String> names() {
    return fields.stream().map(StructField::name).toList();
  }

  /**
   * The position of the field of that name, or -1. Case is ignored unless a name matches exactly.
   */
  public int indexOf(String name) {
    if (fields instanceof FieldList indexed) {
      return indexed.positionOf(name);
    }
    for (int i = 0; i < fields.size(); i++) {
      if (fields.get(i).name().equals(name)) {
        return i;
      }
    }
    for (int i = 0; i < fields.size(); i++) {
      if (fields.get(i).name().equalsIgnoreCase(name)) {
        return i;
      }
    }
    return -1;
  }

  /** The field of that name, by the rule of {@link #indexOf}. */
  public Optional<StructField> find(String name) {
    int index = indexOf(name);
    return index < 0 ? Optional.empty() : Optional.of(fields.get(index));
  }

  /** The field that the path leads to through structs. */
  public Optional<StructField> find(ColumnPath path) {
    Optional<StructField> field = find(path.names().get(0));
    for (String name : path.names().subList(1, path.names().size())) {
      field =
          field.flatMap(f -> f.type() instanceof StructType s ? s.find(name) : Optional.empty());
    }
    return field;
  }

  /** This struct with one more field at its end. */
  public StructType plus(StructField field) {
    List<StructField> longer = new ArrayList<>(fields);
    longer.add(field);
    return new StructType(longer);
  }

  @Override
  public Shape shape() {
    return Shape.STRUCTS;
  }

  @Override
  public String toString() {
    return fields.stream()
        .map(StructField::toString)
        .collect(Collectors.joining(", ", "struct<", ">"));
  }
}
