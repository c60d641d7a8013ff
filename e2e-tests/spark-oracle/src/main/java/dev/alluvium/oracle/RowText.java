package dev.alluvium.oracle;

import java.math.BigDecimal;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * One text for a row, whichever engine it came from.
 *
 * <pre>
 * 1, 'it''s', NULL, true, 1.5, 12.30, x'0aff', [1, 2], {'a': 1, 'b': 2}, (1, 'struct'),
 * 2026-03-01, 2026-03-01T12:30:00.250Z, 2026-03-01T12:30
 * </pre>
 *
 * <p>Decimals keep their scale, maps are sorted, variants are JSON, and other values are their
 * {@code toString}: the last three above are a date, an instant and a time without a zone.
 */
public final class RowText {
  /** A row or a struct. */
  public record Fields(List<?> values) {}

  private final UnaryOperator<Object> plain;

  /** {@code plain} turns an engine's own containers into {@link Fields}, lists and maps. */
  public RowText(UnaryOperator<Object> plain) {
    this.plain = plain;
  }

  public String of(Object row) {
    return joined(((Fields) plain.apply(row)).values());
  }

  private String joined(List<?> values) {
    return values.stream().map(this::text).collect(Collectors.joining(", "));
  }

  private String text(@Nullable Object engineValue) {
    if (engineValue == null) {
      return "NULL";
    }
    Object value = plain.apply(engineValue);
    if (value instanceof String string) {
      return "'" + string.replace("'", "''") + "'";
    }
    if (value instanceof byte[] bytes) {
      return "x'" + HexFormat.of().formatHex(bytes) + "'";
    }
    if (value instanceof BigDecimal decimal) {
      return decimal.toPlainString();
    }
    if (value instanceof Fields struct) {
      return "(" + joined(struct.values()) + ")";
    }
    if (value instanceof List<?> elements) {
      return "[" + joined(elements) + "]";
    }
    if (value instanceof Map<?, ?> map) {
      return map.entrySet().stream()
          .map(entry -> text(entry.getKey()) + ": " + text(entry.getValue()))
          .sorted()
          .collect(Collectors.joining(", ", "{", "}"));
    }
    return value.toString();
  }
}
