package dev.alluvium.flink.internal.data;

import java.util.Arrays;
import java.util.stream.Collectors;
import org.apache.flink.table.data.ArrayData;
import org.apache.flink.table.data.DecimalData;
import org.apache.flink.table.data.MapData;
import org.apache.flink.table.data.RawValueData;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.data.StringData;
import org.apache.flink.table.data.TimestampData;
import org.apache.flink.types.RowKind;

/** A view of one row of an immutable batch, or of one struct in it. */
final class ColumnRow implements FlinkVariant.InRow {
  private final BoundColumn[] columns;
  private final int row;
  private RowKind kind;

  ColumnRow(BoundColumn[] columns, int row, RowKind kind) {
    this.columns = columns;
    this.row = row;
    this.kind = kind;
  }

  @Override
  public int getArity() {
    return columns.length;
  }

  @Override
  public RowKind getRowKind() {
    return kind;
  }

  @Override
  public void setRowKind(RowKind newKind) {
    kind = newKind;
  }

  @Override
  public boolean isNullAt(int pos) {
    return columns[pos].isNull(row);
  }

  @Override
  public boolean getBoolean(int pos) {
    return columns[pos].booleans[row];
  }

  @Override
  public byte getByte(int pos) {
    return (byte) columns[pos].ints[row];
  }

  @Override
  public short getShort(int pos) {
    return (short) columns[pos].ints[row];
  }

  @Override
  public int getInt(int pos) {
    return columns[pos].ints[row];
  }

  @Override
  public long getLong(int pos) {
    return columns[pos].longs[row];
  }

  @Override
  public float getFloat(int pos) {
    return columns[pos].floats[row];
  }

  @Override
  public double getDouble(int pos) {
    return columns[pos].doubles[row];
  }

  @Override
  public StringData getString(int pos) {
    return columns[pos].string(row);
  }

  @Override
  public DecimalData getDecimal(int pos, int precision, int scale) {
    return columns[pos].decimal(row, precision, scale);
  }

  @Override
  public TimestampData getTimestamp(int pos, int precision) {
    return columns[pos].timestamp(row);
  }

  @Override
  public byte[] getBinary(int pos) {
    return columns[pos].bytes.copy(row);
  }

  @Override
  public ArrayData getArray(int pos) {
    return columns[pos].array(row);
  }

  @Override
  public MapData getMap(int pos) {
    return columns[pos].map(row);
  }

  @Override
  public RowData getRow(int pos, int numFields) {
    return columns[pos].row(row);
  }

  @Override
  public <T> RawValueData<T> getRawValue(int pos) {
    throw new UnsupportedOperationException("Delta has no RAW type.");
  }

  @Override
  public String toString() {
    return Arrays.stream(columns)
        .map(column -> column.describe(row))
        .collect(Collectors.joining(",", kind.shortString() + "(", ")"));
  }
}
