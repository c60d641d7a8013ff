package dev.alluvium.benchmarks;

import java.util.Locale;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.types.logical.DecimalType;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.RowType;

/** Depends on every value and on which row holds it, but not on the order of the rows. */
record Checksum(long rows, long hash) {
  static final Checksum EMPTY = new Checksum(0, 0);

  Checksum plus(Checksum other) {
    return new Checksum(rows + other.rows, hash + other.hash);
  }

  @Override
  public String toString() {
    return String.format(Locale.ROOT, "%,d rows, checksum %016x", rows, hash);
  }

  static final class Builder {
    private static final long ODD_MULTIPLIER = 0x9E3779B97F4A7C15L;

    private final LogicalType[] types;
    private long rows;
    private long hash;

    Builder(RowType type) {
      types = type.getChildren().toArray(LogicalType[]::new);
    }

    void add(RowData row) {
      long mixed = 0;
      for (int i = 0; i < types.length; i++) {
        long value = row.isNullAt(i) ? ODD_MULTIPLIER : valueAt(row, i);
        mixed = Long.rotateLeft((mixed + value + 1) * ODD_MULTIPLIER, 29);
      }
      hash += mixed;
      rows++;
    }

    Checksum build() {
      return new Checksum(rows, hash);
    }

    private long valueAt(RowData row, int i) {
      LogicalType type = types[i];
      return switch (type.getTypeRoot()) {
        case INTEGER, DATE -> row.getInt(i);
        case BIGINT -> row.getLong(i);
        case VARCHAR -> row.getString(i).hashCode();
        case DECIMAL -> {
          DecimalType decimal = (DecimalType) type;
          yield row.getDecimal(i, decimal.getPrecision(), decimal.getScale()).toUnscaledLong();
        }
        default -> throw new IllegalArgumentException("No data set has needed " + type + " yet");
      };
    }
  }
}
