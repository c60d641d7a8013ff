package dev.alluvium.kernel.scan;

import dev.alluvium.kernel.types.Primitive;
import dev.alluvium.kernel.types.StructField;

/** Facts about a row that a scan can give beside the table's columns. */
public enum MetadataColumn {
  /** {@code insert}, {@code delete}, {@code update_preimage} or {@code update_postimage}. */
  CHANGE_TYPE("_change_type", Primitive.STRING),
  /** The version of the change; in the scan of a snapshot, the snapshot's version. */
  COMMIT_VERSION("_commit_version", Primitive.LONG),
  /** When {@link #COMMIT_VERSION} was committed. */
  COMMIT_TIMESTAMP("_commit_timestamp", Primitive.TIMESTAMP),
  /** The location of the file that the row was read from. */
  FILE_PATH("_file_path", Primitive.STRING),
  /** The row's physical position in that file, from 0. */
  ROW_INDEX("_row_index", Primitive.LONG),
  /** The row's stable id; null without row tracking, and in rows of change data files. */
  ROW_ID("_row_id", Primitive.LONG);

  private final String columnName;
  private final Primitive type;

  MetadataColumn(String columnName, Primitive type) {
    this.columnName = columnName;
    this.type = type;
  }

  /** The name and type that it has in the schema of a scan. */
  public StructField field() {
    return StructField.of(columnName, type);
  }
}
