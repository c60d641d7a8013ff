package dev.alluvium.sql.internal.sink;

import dev.alluvium.kernel.errors.DeltaException;
import dev.alluvium.kernel.errors.ErrorCode;
import dev.alluvium.kernel.expressions.Condition;
import dev.alluvium.kernel.expressions.Expr;
import dev.alluvium.kernel.types.DecimalType;
import dev.alluvium.kernel.types.Primitive;
import dev.alluvium.sql.internal.options.Parsers;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.time.DateTimeException;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.RowType;
import org.apache.flink.table.types.logical.utils.LogicalTypeChecks;

/** Turns the {@code PARTITION (column = value, ...)} of a statement into a condition. */
public final class StaticPartition {
  private StaticPartition() {}

  /**
   * The condition that all the columns have their values.
   *
   * @param zone the session's, in which Flink reads the text of a {@code TIMESTAMP_LTZ}
   */
  public static Condition condition(Map<String, String> values, RowType rows, ZoneId zone) {
    List<Condition> parts = new ArrayList<>();
    values.forEach(
        (column, text) -> {
          LogicalType type = rows.getTypeAt(rows.getFieldIndex(column));
          // Delta stores an empty partition value as null.
          parts.add(
              text.isEmpty()
                  ? new Condition.IsNull(Expr.column(column))
                  : new Condition.Compare(
                      Condition.Op.EQ, Expr.column(column), literal(column, type, text, zone)));
        });
    return new Condition.All(parts);
  }

  private static Expr.Literal literal(String column, LogicalType type, String text, ZoneId zone) {
    try {
      return switch (type.getTypeRoot()) {
        case CHAR, VARCHAR -> new Expr.Literal(Primitive.STRING, text);
        case BOOLEAN -> new Expr.Literal(Primitive.BOOLEAN, Parsers.flag(text));
        case TINYINT -> new Expr.Literal(Primitive.BYTE, Byte.valueOf(text));
        case SMALLINT -> new Expr.Literal(Primitive.SHORT, Short.valueOf(text));
        case INTEGER -> new Expr.Literal(Primitive.INT, Integer.valueOf(text));
        case BIGINT -> new Expr.Literal(Primitive.LONG, Long.valueOf(text));
        case FLOAT -> new Expr.Literal(Primitive.FLOAT, Float.valueOf(text));
        case DOUBLE -> new Expr.Literal(Primitive.DOUBLE, Double.valueOf(text));
        case DECIMAL -> decimal(type, text);
        case DATE -> new Expr.Literal(Primitive.DATE, LocalDate.parse(text));
        case TIMESTAMP_WITHOUT_TIME_ZONE -> new Expr.Literal(Primitive.TIMESTAMP_NTZ, time(text));
        case TIMESTAMP_WITH_LOCAL_TIME_ZONE ->
            new Expr.Literal(Primitive.TIMESTAMP, time(text).atZone(zone).toInstant());
        default -> throw new IllegalArgumentException("No text stands for this type.");
      };
    } catch (IllegalArgumentException | ArithmeticException | DateTimeException e) {
      throw new DeltaException(
          ErrorCode.INVALID_ARGUMENT,
          "Cannot read '%s' as a value of partition column '%s', which is %s."
                  .formatted(text, column, type.asSummaryString())
              + " Correct it, or select the column in the query instead.",
          e);
    }
  }

  private static Expr.Literal decimal(LogicalType type, String text) {
    int scale = LogicalTypeChecks.getScale(type);
    return new Expr.Literal(
        new DecimalType(LogicalTypeChecks.getPrecision(type), scale),
        new BigDecimal(text).setScale(scale, RoundingMode.UNNECESSARY));
  }

  private static LocalDateTime time(String text) {
    return LocalDateTime.parse(text.contains(":") ? text.replace(' ', 'T') : text + "T00:00");
  }
}
