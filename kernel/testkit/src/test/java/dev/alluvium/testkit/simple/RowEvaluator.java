package dev.alluvium.testkit.simple;

import dev.alluvium.kernel.data.Values;
import dev.alluvium.kernel.engine.Evaluator;
import dev.alluvium.kernel.errors.DeltaException;
import dev.alluvium.kernel.errors.ErrorCode;
import dev.alluvium.kernel.expressions.Condition;
import dev.alluvium.kernel.expressions.Expr;
import dev.alluvium.kernel.types.DeltaType;
import dev.alluvium.kernel.types.StructType;
import java.util.Iterator;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;

/** Interprets a condition afresh for each row. */
final class RowEvaluator implements Evaluator {
  @Override
  public RowFilter compile(Condition condition, StructType input) {
    // A row of nulls reaches every part, and so finds every mistake.
    test(condition, input, null);
    return batch -> {
      Iterator<List<Object>> rows = batch.rows().iterator();
      return batch
          .selection()
          .filter(row -> Objects.equals(test(condition, input, rows.next()), true));
    };
  }

  private static Boolean test(Condition condition, StructType schema, List<?> row) {
    if (condition instanceof Condition.Compare compare) {
      Expr.Literal left = valueOf(compare.left(), schema, row);
      Expr.Literal right = valueOf(compare.right(), schema, row);
      if (!left.type().equals(right.type())) {
        throw invalid(condition);
      }
      if (left.value() == null || right.value() == null) {
        return null;
      }
      return compare.op().holds(Values.compare(left.type(), left.value(), right.value()));
    }
    if (condition instanceof Condition.In in) {
      Stream<Condition> equalities =
          in.choices().stream()
              .map(choice -> new Condition.Compare(Condition.Op.EQ, in.value(), choice));
      return test(new Condition.Any(equalities.toList()), schema, row);
    }
    if (condition instanceof Condition.IsNull isNull) {
      return valueOf(isNull.value(), schema, row).value() == null;
    }
    if (condition instanceof Condition.StartsWith starts) {
      return valueOf(starts.value(), schema, row).value() instanceof String text
          ? text.startsWith(starts.prefix())
          : null;
    }
    if (condition instanceof Condition.Not not) {
      Boolean inner = test(not.inner(), schema, row);
      return inner == null ? null : !inner;
    }
    if (condition instanceof Condition.All all) {
      return combine(all.parts(), false, schema, row);
    }
    if (condition instanceof Condition.Any any) {
      return combine(any.parts(), true, schema, row);
    }
    throw invalid(condition);
  }

  private static Boolean combine(
      List<Condition> parts, boolean decisive, StructType schema, List<?> row) {
    List<Boolean> results = parts.stream().map(part -> test(part, schema, row)).toList();
    if (results.contains(decisive)) {
      return decisive;
    }
    return results.contains(null) ? null : !decisive;
  }

  private static Expr.Literal valueOf(Expr expr, StructType schema, List<?> row) {
    if (expr instanceof Expr.Literal literal) {
      return literal;
    }
    DeltaType type = schema;
    Object value = row;
    for (String name : ((Expr.Ref) expr).path().names()) {
      if (!(type instanceof StructType struct) || struct.indexOf(name) < 0) {
        throw invalid(expr);
      }
      type = struct.field(struct.indexOf(name)).type();
      value = value == null ? null : ((List<?>) value).get(struct.indexOf(name));
    }
    return new Expr.Literal(type, value);
  }

  private static DeltaException invalid(Object part) {
    return new DeltaException(ErrorCode.INVALID_ARGUMENT, "Cannot evaluate " + part + ".");
  }
}
