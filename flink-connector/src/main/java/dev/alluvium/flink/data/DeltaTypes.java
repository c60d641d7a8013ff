package dev.alluvium.flink.data;

import dev.alluvium.flink.internal.data.DeltaToFlink;
import dev.alluvium.flink.internal.data.FlinkToDelta;
import dev.alluvium.kernel.types.StructType;
import org.apache.flink.table.types.logical.RowType;

/** Converts schemas as the source and the sink do. */
public final class DeltaTypes {
  private DeltaTypes() {}

  /** The type of the rows that a source gives for these columns. */
  public static RowType toFlink(StructType columns) {
    return DeltaToFlink.rowType(columns);
  }

  /**
   * The schema of a table that a sink creates for these rows. It refuses what Delta cannot hold.
   */
  public static StructType toDelta(RowType rows) {
    return FlinkToDelta.schema(rows);
  }
}
