package dev.alluvium.kernel.internal.rules;

import dev.alluvium.kernel.actions.Metadata;
import dev.alluvium.kernel.data.Batch;
import dev.alluvium.kernel.internal.codec.JsonValues;
import dev.alluvium.kernel.types.StructField;
import dev.alluvium.kernel.types.StructType;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;

/** The tests that every row of a table must pass, apart from NOT NULL. */
public final class Constraints {
  private static final String PREFIX = "delta.constraints.";
  private static final String INVARIANTS = "delta.invariants";

  private final List<Rule> conditions = new ArrayList<>();
  private final List<LengthLimit> limits = new ArrayList<>();

  private Constraints() {}

  /** Compiles the table's invariants, CHECK constraints and string lengths, or refuses them. */
  public static Constraints of(Metadata table) {
    Constraints all = checks(table, Map.of());
    all.addInvariants(table.schema(), "", table.schema());
    all.limits.addAll(LengthLimit.of(table.schema()));
    return all;
  }

  /** Compiles the CHECK constraints that differ from the earlier properties, or refuses them. */
  public static Constraints checks(Metadata table, Map<String, String> earlier) {
    Constraints added = new Constraints();
    table
        .properties()
        .forEach(
            (key, text) -> {
              if (key.toLowerCase(Locale.ROOT).startsWith(PREFIX)
                  && !text.equals(earlier.get(key))) {
                String owner = "the constraint " + key.substring(PREFIX.length());
                added.conditions.add(Rule.condition(owner, text, table.schema()));
              }
            });
    return added;
  }

  public boolean isEmpty() {
    return conditions.isEmpty() && limits.isEmpty();
  }

  /** Refuses a selected row that fails a test. The batch has the table's columns. */
  public void check(Batch rows, Instant now) {
    limits.forEach(limit -> limit.check(rows));
    conditions.forEach(condition -> condition.check(rows, now));
  }

  /** As in Spark, the fields within arrays and maps have no invariants. */
  private void addInvariants(StructType struct, String prefix, StructType schema) {
    for (StructField field : struct.fields()) {
      Object invariant = field.metadata().get(INVARIANTS);
      if (invariant != null) {
        String owner = "the invariant of the column " + prefix + field.name();
        conditions.add(Rule.condition(owner, expressionIn(owner, invariant), schema));
      }
      if (field.type() instanceof StructType inner) {
        addInvariants(inner, prefix + field.name() + ".", schema);
      }
    }
  }

  private static String expressionIn(String owner, Object invariant) {
    if (JsonValues.parse(invariant.toString()) instanceof Map<?, ?> outer
        && outer.get("expression") instanceof Map<?, ?> inner
        && inner.get("expression") instanceof String text) {
      return text;
    }
    throw Rule.refusal(owner, invariant + " holds no expression");
  }
}
