package dev.alluvium.sql.internal.metadata;

import static org.apache.flink.table.api.DataTypes.ARRAY;
import static org.apache.flink.table.api.DataTypes.BIGINT;
import static org.apache.flink.table.api.DataTypes.BOOLEAN;
import static org.apache.flink.table.api.DataTypes.FIELD;
import static org.apache.flink.table.api.DataTypes.INT;
import static org.apache.flink.table.api.DataTypes.MAP;
import static org.apache.flink.table.api.DataTypes.ROW;
import static org.apache.flink.table.api.DataTypes.STRING;
import static org.apache.flink.table.api.DataTypes.TIMESTAMP_LTZ;

import dev.alluvium.catalog.TableName;
import java.util.Locale;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.flink.table.api.ValidationException;
import org.apache.flink.table.types.DataType;

/** The tables that are named by a suffix, such as {@code orders$history}, and their columns. */
public enum MetadataTable {
  HISTORY,
  FILES,
  PARTITIONS,
  DETAIL;

  /** The option by which the catalog tells its factory which one is meant. */
  public static final String OPTION = "catalog.metadata-table";

  /** The one that the name ends in, in any letter case. */
  public static Optional<MetadataTable> named(TableName name) {
    return Stream.of(values())
        .filter(table -> name.table().toUpperCase(Locale.ROOT).endsWith("$" + table.name()))
        .findFirst();
  }

  /** The name without any such suffix. */
  public static TableName subject(TableName name) {
    return named(name).isEmpty()
        ? name
        : new TableName(name.database(), name.table().substring(0, name.table().lastIndexOf('$')));
  }

  /** The name, unless it has such a suffix. */
  public static TableName refuse(TableName name) {
    if (named(name).isPresent()) {
      throw new ValidationException(
          "'%s' stands for the log of '%s', and can only be queried. Use another name."
              .formatted(name, subject(name)));
    }
    return name;
  }

  /** {@link MetadataRows} gives the values, in the same order. */
  public DataType type() {
    DataType texts = MAP(STRING(), STRING());
    return switch (this) {
      case HISTORY ->
          ROW(
              FIELD("version", BIGINT()),
              FIELD("timestamp", TIMESTAMP_LTZ(3)),
              FIELD("operation", STRING()),
              FIELD("operation_parameters", texts),
              FIELD("operation_metrics", texts),
              FIELD("read_version", BIGINT()),
              FIELD("is_blind_append", BOOLEAN()),
              FIELD("user_name", STRING()),
              FIELD("user_metadata", STRING()),
              FIELD("engine_info", STRING()));
      case FILES ->
          ROW(
              FIELD("path", STRING()),
              FIELD("partition_values", texts),
              FIELD("size_in_bytes", BIGINT()),
              FIELD("modification_time", TIMESTAMP_LTZ(3)),
              FIELD("num_rows", BIGINT()),
              FIELD("num_deleted_rows", BIGINT()));
      case PARTITIONS ->
          ROW(
              FIELD("partition_values", texts),
              FIELD("num_files", BIGINT()),
              FIELD("size_in_bytes", BIGINT()),
              FIELD("num_rows", BIGINT()),
              FIELD("last_modified", TIMESTAMP_LTZ(3)));
      case DETAIL ->
          ROW(
              FIELD("id", STRING()),
              FIELD("description", STRING()),
              FIELD("location", STRING()),
              FIELD("version", BIGINT()),
              FIELD("created_at", TIMESTAMP_LTZ(3)),
              FIELD("last_modified", TIMESTAMP_LTZ(3)),
              FIELD("partition_columns", ARRAY(STRING())),
              FIELD("num_files", BIGINT()),
              FIELD("size_in_bytes", BIGINT()),
              FIELD("num_rows", BIGINT()),
              FIELD("properties", texts),
              FIELD("min_reader_version", INT()),
              FIELD("min_writer_version", INT()),
              FIELD("table_features", ARRAY(STRING())));
    };
  }
}
