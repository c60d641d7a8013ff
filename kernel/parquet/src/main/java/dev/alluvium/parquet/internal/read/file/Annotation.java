package dev.alluvium.parquet.internal.read.file;

import java.util.Locale;
import java.util.UUID;
import org.apache.parquet.format.LogicalType;
import org.apache.parquet.format.SchemaElement;
import org.apache.parquet.format.TimeUnit;

/**
 * What a stored field means, from its logical type or else its older converted type.
 *
 * @param size the bits of an integer, or the precision of a decimal
 * @param isLocal whether a timestamp is a wall-clock time
 */
public record Annotation(Kind kind, int size, int scale, boolean isLocal) {

  /** The meanings that the reader tells apart. */
  public enum Kind {
    NONE,
    SIGNED,
    UNSIGNED,
    DECIMAL,
    DATE,
    TIME_MICROS,
    TIMESTAMP_MILLIS,
    TIMESTAMP_MICROS,
    TIMESTAMP_NANOS,
    TEXT,
    UUID,
    LIST,
    MAP,
    ALWAYS_NULL,
    OTHER
  }

  static Annotation of(SchemaElement element) {
    if (element.isSetLogicalType() && element.getLogicalType().getSetField() != null) {
      return of(element.getLogicalType());
    }
    if (!element.isSetConverted_type()) {
      return of(element.isSetLogicalType() ? Kind.OTHER : Kind.NONE, 0);
    }
    return switch (element.getConverted_type()) {
      case UTF8, ENUM, JSON -> of(Kind.TEXT, 0);
      case MAP, MAP_KEY_VALUE -> of(Kind.MAP, 0);
      case LIST -> of(Kind.LIST, 0);
      case DECIMAL ->
          new Annotation(Kind.DECIMAL, element.getPrecision(), element.getScale(), false);
      case DATE -> of(Kind.DATE, 0);
      case TIME_MICROS -> of(Kind.TIME_MICROS, 0);
      case TIMESTAMP_MILLIS -> of(Kind.TIMESTAMP_MILLIS, 0);
      case TIMESTAMP_MICROS -> of(Kind.TIMESTAMP_MICROS, 0);
      case UINT_8 -> of(Kind.UNSIGNED, Byte.SIZE);
      case UINT_16 -> of(Kind.UNSIGNED, Short.SIZE);
      case UINT_32 -> of(Kind.UNSIGNED, Integer.SIZE);
      case UINT_64 -> of(Kind.UNSIGNED, Long.SIZE);
      case INT_8 -> of(Kind.SIGNED, Byte.SIZE);
      case INT_16 -> of(Kind.SIGNED, Short.SIZE);
      case INT_32 -> of(Kind.SIGNED, Integer.SIZE);
      case INT_64 -> of(Kind.SIGNED, Long.SIZE);
      default -> of(Kind.OTHER, 0);
    };
  }

  private static Annotation of(LogicalType type) {
    return switch (type.getSetField()) {
      case STRING, ENUM, JSON -> of(Kind.TEXT, 0);
      case MAP -> of(Kind.MAP, 0);
      case LIST -> of(Kind.LIST, 0);
      case DECIMAL ->
          new Annotation(
              Kind.DECIMAL, type.getDECIMAL().getPrecision(), type.getDECIMAL().getScale(), false);
      case DATE -> of(Kind.DATE, 0);
      case TIME -> of(type.getTIME().getUnit().isSetMICROS() ? Kind.TIME_MICROS : Kind.OTHER, 0);
      case TIMESTAMP ->
          new Annotation(
              timestamp(type.getTIMESTAMP().getUnit()),
              0,
              0,
              !type.getTIMESTAMP().isIsAdjustedToUTC());
      case INTEGER ->
          of(
              type.getINTEGER().isIsSigned() ? Kind.SIGNED : Kind.UNSIGNED,
              type.getINTEGER().getBitWidth());
      case UUID -> of(Kind.UUID, 0);
      case UNKNOWN -> of(Kind.ALWAYS_NULL, 0);
      default -> of(Kind.OTHER, 0);
    };
  }

  private static Kind timestamp(TimeUnit unit) {
    if (unit.isSetMILLIS()) {
      return Kind.TIMESTAMP_MILLIS;
    }
    if (unit.isSetMICROS()) {
      return Kind.TIMESTAMP_MICROS;
    }
    return unit.isSetNANOS() ? Kind.TIMESTAMP_NANOS : Kind.OTHER;
  }

  private static Annotation of(Kind kind, int size) {
    return new Annotation(kind, size, 0, false);
  }

  @Override
  public String toString() {
    return switch (kind) {
      case DECIMAL -> "decimal(" + size + "," + scale + ")";
      case SIGNED -> "int" + size;
      case UNSIGNED -> "uint" + size;
      default -> kind.name().toLowerCase(Locale.ROOT);
    };
  }
}
