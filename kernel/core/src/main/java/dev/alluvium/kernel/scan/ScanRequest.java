package dev.alluvium.kernel.scan;

import dev.alluvium.kernel.expressions.Condition;
import dev.alluvium.kernel.types.StructType;
import dev.alluvium.kernel.types.Widening;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** What a scan reads. Immutable. */
public final class ScanRequest {
  private static final ScanRequest ALL =
      new ScanRequest(null, List.of(), Condition.TRUE, ZoneOffset.UTC);

  private final @Nullable StructType columns;
  private final List<MetadataColumn> metadataColumns;
  private final Condition condition;
  private final ZoneId partitionZone;

  private ScanRequest(
      @Nullable StructType columns,
      List<MetadataColumn> metadataColumns,
      Condition condition,
      ZoneId partitionZone) {
    this.columns = columns;
    this.metadataColumns = metadataColumns;
    this.condition = condition;
    this.partitionZone = partitionZone;
  }

  /** Every column and row. */
  public static ScanRequest all() {
    return ALL;
  }

  /**
   * Reads these columns, in this order. At every depth, names match the table's ignoring case, a
   * struct may have a subset of its fields, and a type may be wider ({@link Widening}). A void
   * column may be given any type. Nullability is not compared: the scan's schema has the table's.
   */
  public ScanRequest select(StructType wanted) {
    return new ScanRequest(wanted, metadataColumns, condition, partitionZone);
  }

  /** Adds these after the table's columns. */
  public ScanRequest withMetadata(List<MetadataColumn> wanted) {
    return new ScanRequest(columns, List.copyOf(wanted), condition, partitionZone);
  }

  /**
   * Skips files, row groups and pages in which no row can match. It may name any of the table's
   * columns, selected or not. Rows that do not match may remain: see {@link Scan#residual}.
   */
  public ScanRequest where(Condition rows) {
    return new ScanRequest(columns, metadataColumns, rows, partitionZone);
  }

  /** The zone of timestamp partition values that were written without one. The default is UTC. */
  public ScanRequest withPartitionZone(ZoneId zone) {
    return new ScanRequest(columns, metadataColumns, condition, zone);
  }

  /** Empty for all of the table's columns. */
  public Optional<StructType> columns() {
    return Optional.ofNullable(columns);
  }

  public List<MetadataColumn> metadataColumns() {
    return metadataColumns;
  }

  public Condition condition() {
    return condition;
  }

  public ZoneId partitionZone() {
    return partitionZone;
  }
}
