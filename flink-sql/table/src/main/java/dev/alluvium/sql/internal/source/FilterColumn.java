package dev.alluvium.sql.internal.source;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.alluvium.kernel.expressions.Condition;
import dev.alluvium.kernel.expressions.Condition.Op;
import dev.alluvium.kernel.expressions.Expr;
import dev.alluvium.kernel.types.DecimalType;
import dev.alluvium.kernel.types.DeltaType;
import dev.alluvium.kernel.types.Primitive;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.time.temporal.ChronoField;
import java.util.Optional;
import org.apache.flink.table.expressions.ValueLiteralExpression;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.LogicalTypeFamily;
import org.apache.flink.table.types.logical.LogicalTypeRoot;
import org.apache.flink.table.types.logical.utils.LogicalTypeChecks;

/**
 * Tests on one column. Each covers at least the rows that pass Flink's test, which sees the value
 * in its declared type and does not always order values as Delta does.
 */
record FilterColumn(Expr.Ref ref, LogicalType declared, DeltaType stored) {
  private static final int MICRO_DIGITS = 6;

  Condition is(boolean value) {
    return stored == Primitive.BOOLEAN ? exactly(Op.EQ, value) : Condition.TRUE;
  }

  Condition isNull(boolean value) {
    return value ? new Condition.IsNull(ref) : new Condition.Not(new Condition.IsNull(ref));
  }

  Condition like(String pattern) {
    int end = 0;
    while (end < pattern.length() && "%_\\ ".indexOf(pattern.charAt(end)) < 0) {
      end++;
    }
    boolean usable = end > 0 && stored == Primitive.STRING && declared.is(LogicalTypeRoot.VARCHAR);
    return usable && UTF_8.newEncoder().canEncode(pattern)
        ? new Condition.StartsWith(ref, pattern.substring(0, end))
        : Condition.TRUE;
  }

  /** The rows for which the comparison with the literal has the given value. */
  Condition compare(Op written, ValueLiteralExpression literal, boolean value) {
    Op op = value ? written : written.negated();
    LogicalType type = literal.getOutputDataType().getLogicalType();
    if (stored == Primitive.FLOAT || stored == Primitive.DOUBLE) {
      // In Flink NaN can fail an ordering and its opposite, so it may pass any negated one.
      return value
          ? literal
              .getValueAs(Number.class)
              .map(number -> floating(op, number.doubleValue(), type))
              .orElse(Condition.TRUE)
          : Condition.TRUE;
    }
    Optional<Condition> condition = Optional.empty();
    if (type.is(LogicalTypeFamily.EXACT_NUMERIC) && declared.is(LogicalTypeFamily.EXACT_NUMERIC)) {
      condition =
          literal
              .getValueAs(Number.class)
              .flatMap(number -> exactNumber(new BigDecimal(number.toString())))
              .map(number -> exactly(op, number));
    } else if (stored == Primitive.STRING && declared.is(LogicalTypeRoot.VARCHAR)) {
      condition =
          literal
              .getValueAs(String.class)
              .filter(text -> isOrderedAlike(op, text))
              .map(text -> exactly(op, text));
    } else if (type.getTypeRoot() != declared.getTypeRoot()) {
      return Condition.TRUE;
    } else if (stored == Primitive.BOOLEAN) {
      condition = literal.getValueAs(Boolean.class).map(flag -> exactly(op, flag));
    } else if (stored == Primitive.DATE && type.is(LogicalTypeRoot.DATE)) {
      condition = literal.getValueAs(LocalDate.class).map(date -> exactly(op, date));
    } else if (stored == Primitive.TIMESTAMP || stored == Primitive.TIMESTAMP_NTZ) {
      Optional<Instant> time =
          type.is(LogicalTypeRoot.TIMESTAMP_WITH_LOCAL_TIME_ZONE)
              ? literal.getValueAs(Instant.class)
              : literal
                  .getValueAs(LocalDateTime.class)
                  .map(local -> local.toInstant(ZoneOffset.UTC));
      condition = time.map(instant -> timestamp(op, instant));
    }
    return condition.orElse(Condition.TRUE);
  }

  /**
   * A trailing space may be the padding of a CHAR. And Flink orders strings by UTF-8 or by UTF-16,
   * as they happen to be held, which differ from the surrogates on.
   */
  private static boolean isOrderedAlike(Op op, String text) {
    boolean equality = op == Op.EQ || op == Op.NE;
    return !text.endsWith(" ")
        && (equality
            ? UTF_8.newEncoder().canEncode(text)
            : text.chars().allMatch(c -> c < Character.MIN_SURROGATE));
  }

  private Optional<Object> exactNumber(BigDecimal number) {
    try {
      if (stored instanceof DecimalType decimal) {
        BigDecimal scaled = number.setScale(decimal.scale(), RoundingMode.UNNECESSARY);
        return scaled.precision() <= decimal.precision() ? Optional.of(scaled) : Optional.empty();
      }
      return switch ((Primitive) stored) {
        case BYTE -> Optional.of(number.byteValueExact());
        case SHORT -> Optional.of(number.shortValueExact());
        case INT -> Optional.of(number.intValueExact());
        case LONG -> Optional.of(number.longValueExact());
        default -> Optional.empty();
      };
    } catch (ArithmeticException doesNotFit) {
      return Optional.empty();
    }
  }

  /**
   * Flink may round either side to a float or a double, and may tell the two zeros apart. So the
   * literal counts as the range between the floats on both sides of it.
   */
  private Condition floating(Op op, double number, LogicalType literal) {
    float nearest = (float) number;
    if (!Float.isFinite(nearest)) {
      return Condition.TRUE;
    }
    Condition notBelow = exactly(Op.GE, storedFloat(Math.nextDown(nearest)));
    Condition notAbove = exactly(Op.LE, storedFloat(Math.nextUp(nearest)));
    return switch (op) {
      case EQ -> Condition.all(notBelow, notAbove);
      case NE -> Condition.TRUE;
      case LT, LE -> notAbove;
      // Statistics prune only once NaN is ruled out, and Flink puts NaN above every decimal.
      case GT, GE ->
          literal.is(LogicalTypeRoot.DECIMAL)
              ? notBelow
              : Condition.all(notBelow, exactly(Op.LE, storedFloat(Float.POSITIVE_INFINITY)));
    };
  }

  private Object storedFloat(float value) {
    if (stored == Primitive.FLOAT) {
      return value;
    }
    return (double) value;
  }

  /** Flink sees each value cut down to the declared digits. */
  private Condition timestamp(Op op, Instant literal) {
    long unitNanos =
        (long) Math.pow(10, 9 - Math.min(MICRO_DIGITS, LogicalTypeChecks.getPrecision(declared)));
    Instant floor = literal.minusNanos(literal.get(ChronoField.NANO_OF_SECOND) % unitNanos);
    Instant firstAbove = floor.plusNanos(unitNanos);
    Instant firstNotBelow = floor.equals(literal) ? floor : firstAbove;
    return switch (op) {
      case LT -> atTime(Op.LT, firstNotBelow);
      case LE -> atTime(Op.LT, firstAbove);
      case GT -> atTime(Op.GE, firstAbove);
      case GE -> atTime(Op.GE, firstNotBelow);
      case EQ -> Condition.all(timestamp(Op.GE, literal), timestamp(Op.LE, literal));
      case NE -> Condition.any(timestamp(Op.LT, literal), timestamp(Op.GT, literal));
    };
  }

  private Condition atTime(Op op, Instant time) {
    return exactly(
        op, stored == Primitive.TIMESTAMP ? time : LocalDateTime.ofInstant(time, ZoneOffset.UTC));
  }

  private Condition exactly(Op op, Object value) {
    return new Condition.Compare(op, ref, new Expr.Literal(stored, value));
  }
}
