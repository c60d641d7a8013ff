package dev.alluvium.sql.internal.procedures;

import dev.alluvium.kernel.actions.Metadata;
import dev.alluvium.kernel.errors.NearestName;
import dev.alluvium.kernel.expressions.Condition;
import dev.alluvium.kernel.expressions.Expr;
import dev.alluvium.sql.internal.sink.StaticPartition;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.flink.table.types.logical.RowType;

/** Reads partitions such as {@code day=2026-03-01, region='a;b'; day=2026-03-02}. */
final class PartitionList {
  private static final Pattern TERM =
      Pattern.compile(
          "\\s*(?:`([^`]+)`|([^=<>!,;`]+?))\\s*=\\s*(?:'((?:[^']|'')*)'|([^,;'=]*?))\\s*(,|;\\s*|$)");

  private PartitionList() {}

  static Condition parse(String text, Metadata table, RowType columns) {
    List<Condition> partitions = new ArrayList<>();
    List<Condition> values = new ArrayList<>();
    Matcher term = TERM.matcher(text);
    for (int at = 0; at < text.length(); at = term.end()) {
      if (!term.region(at, text.length()).lookingAt()) {
        throw new IllegalArgumentException(
            "Give column=value, with commas between columns and semicolons between partitions.");
      }
      String column = column(term.group(1) != null ? term.group(1) : term.group(2), table);
      String value = term.group(3) != null ? term.group(3).replace("''", "'") : term.group(4);
      values.add(
          "null".equalsIgnoreCase(term.group(4))
              ? new Condition.IsNull(Expr.column(column))
              : StaticPartition.condition(Map.of(column, value), columns, ZoneOffset.UTC));
      if (!term.group(5).equals(",") || term.end() == text.length()) {
        partitions.add(new Condition.All(List.copyOf(values)));
        values.clear();
      }
    }
    return new Condition.Any(partitions);
  }

  private static String column(String typed, Metadata table) {
    List<String> names = table.partitionColumns();
    if (names.stream().noneMatch(typed::equalsIgnoreCase)) {
      throw new IllegalArgumentException(
          "'%s' is no partition column. %sThe partition columns are %s."
              .formatted(typed, NearestName.suggestion(typed, names), names));
    }
    return table.schema().find(typed).orElseThrow().name();
  }
}
