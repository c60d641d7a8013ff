package dev.alluvium.kernel.actions;

import dev.alluvium.kernel.types.StructType;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * A table's identity, schema and properties.
 *
 * @param id stays the same for the life of the table
 * @param format the format of the data files; only {@code parquet} can be read
 * @param createdTime milliseconds since the epoch
 */
public record Metadata(
    String id,
    @Nullable String name,
    @Nullable String description,
    String format,
    StructType schema,
    List<String> partitionColumns,
    Map<String, String> properties,
    @Nullable Long createdTime) {

  public Metadata {
    partitionColumns = List.copyOf(partitionColumns);
    properties = Collections.unmodifiableMap(new TreeMap<>(properties));
  }

  public Metadata withSchema(StructType newSchema) {
    return new Metadata(
        id, name, description, format, newSchema, partitionColumns, properties, createdTime);
  }

  public Metadata withProperties(Map<String, String> newProperties) {
    return new Metadata(
        id, name, description, format, schema, partitionColumns, newProperties, createdTime);
  }
}
