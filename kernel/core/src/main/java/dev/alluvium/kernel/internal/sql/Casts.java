package dev.alluvium.kernel.internal.sql;

import dev.alluvium.kernel.types.ArrayType;
import dev.alluvium.kernel.types.DecimalType;
import dev.alluvium.kernel.types.DeltaType;
import dev.alluvium.kernel.types.MapType;
import dev.alluvium.kernel.types.Primitive;
import java.math.BigDecimal;
import java.time.Instant;
import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** CAST. A value that does not fit is an error, never null. */
final class Casts {
  private Casts() {}

  /** Turns a value that is not null into one of another type. */
  @FunctionalInterface
  private interface Conversion {
    @Nullable Object apply(Object value);
  }

  static Term cast(Term term, DeltaType to) {
    return term.type().equals(to) ? term : term.map(to, conversion(term.type(), to)::apply);
  }

  static Term tryCast(Term term, DeltaType to) {
    // Spark reads more spellings of a time than we do, and those must not become null.
    if (Coercion.isTime(to) && !Coercion.isTime(term.type())) {
      throw SqlException.unsupported("try_cast from " + term.type() + " to " + to);
    }
    Conversion conversion = conversion(term.type(), to);
    return term.map(
        to,
        value -> {
          try {
            return conversion.apply(value);
          } catch (SqlException doesNotFit) {
            return null;
          }
        });
  }

  private static Conversion conversion(DeltaType from, DeltaType to) {
    if (from.equals(to) || from == Primitive.VOID) {
      return value -> value;
    }
    if (from == Primitive.STRING) {
      Function<String, Object> parse = TextCasts.parser(to);
      return value -> parse.apply((String) value);
    }
    if (to == Primitive.STRING) {
      return TextCasts.printer(from)::apply;
    }
    if (Numbers.isNumeric(from) && Numbers.isNumeric(to)) {
      return value -> number((Number) value, to);
    }
    if (Numbers.isNumeric(from) && to == Primitive.BOOLEAN) {
      return value -> Numbers.toDouble(value) != 0;
    }
    if (from == Primitive.BOOLEAN && Numbers.isNumeric(to)) {
      return value -> number((Boolean) value ? 1 : 0, to);
    }
    if (Coercion.isTime(from) && Coercion.isTime(to)) {
      return value -> Times.of(to, Times.wallClock(value));
    }
    if (from == Primitive.TIMESTAMP && Numbers.isWhole(to)) {
      return value -> Numbers.whole(to, ((Instant) value).getEpochSecond());
    }
    if (from == Primitive.TIMESTAMP && to == Primitive.DOUBLE) {
      return value -> Times.micros((Instant) value) / 1e6;
    }
    if (Numbers.isWhole(from) && to == Primitive.TIMESTAMP) {
      return value -> Instant.ofEpochSecond(Numbers.toLong(value));
    }
    if (from instanceof ArrayType a && to instanceof ArrayType b) {
      Conversion element = conversion(a.element(), b.element());
      return value ->
          ((List<?>) value).stream().map(e -> e == null ? null : element.apply(e)).toList();
    }
    if (from instanceof MapType map && map.key() == Primitive.VOID && to instanceof MapType) {
      return empty -> empty;
    }
    throw SqlException.unsupported("a cast from " + from + " to " + to);
  }

  private static @Nullable Object number(Number value, DeltaType to) {
    if (to == Primitive.FLOAT) {
      return value.floatValue();
    }
    if (to == Primitive.DOUBLE) {
      return value.doubleValue();
    }
    boolean floating = value instanceof Double || value instanceof Float;
    if (to instanceof DecimalType decimal) {
      // Spark gives null here even in ANSI mode.
      return floating && !Double.isFinite(value.doubleValue())
          ? null
          : Numbers.decimal(decimal, Numbers.exact(value));
    }
    boolean fits =
        value instanceof BigDecimal decimal
            ? decimal.toBigInteger().bitLength() < Long.SIZE
            : Math.abs(value.doubleValue()) <= 0x1p63;
    if (!fits) {
      throw Numbers.overflow(value, to);
    }
    return Numbers.whole(to, value.longValue());
  }
}
