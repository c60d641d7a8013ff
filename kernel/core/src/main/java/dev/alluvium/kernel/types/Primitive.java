package dev.alluvium.kernel.types;

/** The types that have no parameters. */
public enum Primitive implements DeltaType {
  BOOLEAN("boolean", Shape.BOOLEANS),
  BYTE("byte", Shape.INTS),
  SHORT("short", Shape.INTS),
  INT("integer", Shape.INTS),
  LONG("long", Shape.LONGS),
  FLOAT("float", Shape.FLOATS),
  DOUBLE("double", Shape.DOUBLES),
  /** UTF-8 bytes. */
  STRING("string", Shape.BYTES),
  BINARY("binary", Shape.BYTES),
  /** Days since 1970-01-01, in the proleptic Gregorian calendar. */
  DATE("date", Shape.INTS),
  /** An instant: microseconds since the epoch. */
  TIMESTAMP("timestamp", Shape.LONGS),
  /** A wall-clock time: microseconds since 1970-01-01T00:00. */
  TIMESTAMP_NTZ("timestamp_ntz", Shape.LONGS),
  /** Two binary fields, in the order of {@link StructType#VARIANT_LAYOUT}. */
  VARIANT("variant", Shape.STRUCTS),
  /** Always null, and never stored. */
  VOID("void", Shape.BOOLEANS),
  /** Months. Read only. */
  INTERVAL_YEAR_MONTH("interval year to month", Shape.INTS),
  /** Microseconds. Read only. */
  INTERVAL_DAY_TIME("interval day to second", Shape.LONGS);

  private final String logName;
  private final Shape shape;

  Primitive(String logName, Shape shape) {
    this.logName = logName;
    this.shape = shape;
  }

  @Override
  public Shape shape() {
    return shape;
  }

  /** The name in the log's schema. */
  @Override
  public String toString() {
    return logName;
  }
}
