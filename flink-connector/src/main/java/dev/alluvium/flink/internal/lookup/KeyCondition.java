package dev.alluvium.flink.internal.lookup;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.alluvium.kernel.expressions.Condition;
import dev.alluvium.kernel.expressions.Condition.Op;
import dev.alluvium.kernel.expressions.Expr;
import dev.alluvium.kernel.types.ColumnPath;
import dev.alluvium.kernel.types.DecimalType;
import dev.alluvium.kernel.types.DeltaType;
import dev.alluvium.kernel.types.Primitive;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.time.temporal.ChronoUnit;
import java.util.Arrays;
import org.apache.flink.table.data.DecimalData;
import org.apache.flink.table.data.StringData;
import org.apache.flink.table.data.TimestampData;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.utils.LogicalTypeChecks;

/** Conditions that hold at least for every row in which a field has a key's value. */
final class KeyCondition {
  private static final int MICRO_DIGITS = 6;

  /** Times up to here are well inside what microseconds in a long can hold. */
  private static final long FARTHEST_MILLIS = 9_000_000_000_000_000L;

  private KeyCondition() {}

  /**
   * The condition for one field.
   *
   * @param read the type in which the kernel gives the column
   * @param value of the declared type, in Flink's internal form
   */
  static Condition of(ColumnPath path, DeltaType read, LogicalType declared, Object value) {
    if (!(read instanceof Primitive primitive)) {
      return read instanceof DecimalType
          ? compare(path, Op.EQ, read, ((DecimalData) value).toBigDecimal())
          : Condition.TRUE;
    }
    return switch (primitive) {
      case BOOLEAN, BYTE, SHORT, INT, LONG, BINARY -> compare(path, Op.EQ, read, value);
      case FLOAT, DOUBLE ->
          Double.isFinite(((Number) value).doubleValue())
              ? compare(path, Op.EQ, read, value)
              : Condition.TRUE;
      case DATE -> compare(path, Op.EQ, read, LocalDate.ofEpochDay((Integer) value));
      case STRING -> text(path, ((StringData) value).toBytes());
      case TIMESTAMP, TIMESTAMP_NTZ ->
          time(path, read, LogicalTypeChecks.getPrecision(declared), (TimestampData) value);
      case VARIANT, VOID, INTERVAL_YEAR_MONTH, INTERVAL_DAY_TIME -> Condition.TRUE;
    };
  }

  /** Bytes that are not UTF-8 have no literal. */
  private static Condition text(ColumnPath path, byte[] bytes) {
    String text = new String(bytes, UTF_8);
    return Arrays.equals(text.getBytes(UTF_8), bytes)
        ? compare(path, Op.EQ, Primitive.STRING, text)
        : Condition.TRUE;
  }

  /** Stored times are cut to the declared digits, so a key stands for a range of them. */
  private static Condition time(ColumnPath path, DeltaType read, int digits, TimestampData value) {
    if (value.getMillisecond() > FARTHEST_MILLIS || value.getMillisecond() < -FARTHEST_MILLIS) {
      return Condition.TRUE;
    }
    Instant first =
        Instant.ofEpochMilli(value.getMillisecond())
            .plusNanos(value.getNanoOfMillisecond())
            .truncatedTo(ChronoUnit.MICROS);
    Instant beyond =
        first.plus(
            (long) Math.pow(10, MICRO_DIGITS - Math.min(MICRO_DIGITS, digits)), ChronoUnit.MICROS);
    return Condition.all(
        compare(path, Op.GE, read, literal(read, first)),
        compare(path, Op.LT, read, literal(read, beyond)));
  }

  private static Object literal(DeltaType read, Instant time) {
    return read == Primitive.TIMESTAMP ? time : LocalDateTime.ofInstant(time, ZoneOffset.UTC);
  }

  private static Condition compare(ColumnPath path, Op op, DeltaType type, Object value) {
    return new Condition.Compare(op, new Expr.Ref(path), new Expr.Literal(type, value));
  }
}
