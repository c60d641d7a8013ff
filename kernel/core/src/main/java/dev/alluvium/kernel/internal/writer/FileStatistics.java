package dev.alluvium.kernel.internal.writer;

import dev.alluvium.kernel.engine.ParquetSummary;
import dev.alluvium.kernel.engine.ParquetSummary.ColumnStatistics;
import dev.alluvium.kernel.internal.codec.JsonValues;
import dev.alluvium.kernel.types.ColumnPath;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.time.temporal.ChronoUnit;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Writes the protocol's "Per-file Statistics". Every bound holds as it is written, without a
 * reader's allowance for cut values; one that some reader could misread is left out.
 */
final class FileStatistics {
  private static final int STRING_CODE_POINTS = 32;
  private static final DateTimeFormatter MILLIS =
      DateTimeFormatter.ofPattern("uuuu-MM-dd'T'HH:mm:ss.SSS", Locale.ROOT);

  private final List<ColumnPath> columns;

  FileStatistics(List<ColumnPath> physicalColumns) {
    this.columns = physicalColumns;
  }

  String toJson(ParquetSummary file) {
    Map<String, Object> json = new LinkedHashMap<>();
    json.put("numRecords", file.rowCount());
    json.put("minValues", section(file, column -> bound(column.min(), false)));
    json.put("maxValues", section(file, column -> bound(column.max(), true)));
    json.put("nullCount", section(file, ColumnStatistics::nullCount));
    return JsonValues.print(json);
  }

  private Map<String, Object> section(
      ParquetSummary file, Function<ColumnStatistics, @Nullable Object> pick) {
    Map<String, Object> top = new LinkedHashMap<>();
    Map<List<String>, Map<String, Object>> structs = new HashMap<>(Map.of(List.of(), top));
    for (ColumnPath path : columns) {
      ColumnStatistics column = file.columns().get(path);
      Object value = column == null ? null : pick.apply(column);
      if (value != null) {
        put(structs, path.names(), value);
      }
    }
    return top;
  }

  private static void put(
      Map<List<String>, Map<String, Object>> structs, List<String> path, Object value) {
    List<String> parentPath = path.subList(0, path.size() - 1);
    Map<String, Object> parent = structs.get(parentPath);
    if (parent == null) {
      parent = new LinkedHashMap<>();
      structs.put(parentPath, parent);
      put(structs, parentPath, parent);
    }
    parent.put(path.get(path.size() - 1), value);
  }

  private static @Nullable Object bound(@Nullable Object value, boolean upper) {
    if (value instanceof String text) {
      return cut(text, upper);
    }
    if (value instanceof Float || value instanceof Double) {
      // A float with all the digits of a double stays exact if its column is widened later.
      double number = ((Number) value).doubleValue();
      return Double.isFinite(number) ? number : null;
    }
    if (value instanceof LocalDate date) {
      return hasFourDigits(date.getYear()) ? date.toString() : null;
    }
    if (value instanceof Instant instant) {
      return toMillis(LocalDateTime.ofInstant(instant, ZoneOffset.UTC), upper, "Z");
    }
    if (value instanceof LocalDateTime time) {
      return toMillis(time, upper, "");
    }
    // Other writers keep no bounds for booleans and binaries, and readers expect none.
    return value instanceof Number ? value : null;
  }

  private static @Nullable String cut(String text, boolean upper) {
    if (text.codePointCount(0, text.length()) <= STRING_CODE_POINTS) {
      return text;
    }
    int end = text.offsetByCodePoints(0, STRING_CODE_POINTS);
    if (!upper) {
      return text.substring(0, end);
    }
    return text.codePointAt(end) == Character.MAX_CODE_POINT
        ? null
        : text.substring(0, end) + Character.toString(Character.MAX_CODE_POINT);
  }

  private static @Nullable String toMillis(LocalDateTime time, boolean upper, String zone) {
    LocalDateTime rounded = (upper ? time.plusNanos(999_999) : time).truncatedTo(ChronoUnit.MILLIS);
    return hasFourDigits(rounded.getYear()) ? MILLIS.format(rounded) + zone : null;
  }

  private static boolean hasFourDigits(int year) {
    return year >= 1 && year <= 9999;
  }
}
