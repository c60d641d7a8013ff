package dev.alluvium.parquet.read;

import static org.assertj.core.api.Assertions.assertThat;

import dev.alluvium.kernel.data.Values;
import dev.alluvium.kernel.engine.FileSlice;
import dev.alluvium.kernel.expressions.Condition;
import dev.alluvium.kernel.expressions.Condition.Op;
import dev.alluvium.kernel.expressions.Expr;
import dev.alluvium.kernel.types.ColumnPath;
import dev.alluvium.kernel.types.DecimalType;
import dev.alluvium.kernel.types.DeltaType;
import dev.alluvium.kernel.types.Primitive;
import dev.alluvium.kernel.types.StructField;
import dev.alluvium.kernel.types.StructType;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.Predicate;
import org.junit.jupiter.api.Test;

/** A hint never loses a row that matches it, and never changes a row that it keeps. */
class RandomPruningTest {
  @Test
  void keepsEveryMatchingRowAtItsPhysicalIndex() {
    long total = 0;
    long kept = 0;
    for (int seed = 0; seed < Integer.getInteger("seeds", 60); seed++) {
      Random random = new Random(seed * 31_337L);
      RandomFile written = RandomFile.of(random, seed % 3, 200, false);
      Map<Long, Object> all = written.expectedFrom(0);
      StoredFile file = written.file();
      for (int i = 0; i < 25; i++) {
        Condition hint = condition(written, random, 2);
        Map<Long, Object> read =
            file.indexedRows(FileSlice.whole(file.info), written.schema(), hint);
        for (long row = 0; row < all.size(); row++) {
          Object actual = read.get(row);
          boolean matches = isTrue(hint, false, written.schema(), written.rows().get((int) row));
          if ((matches || actual != null) && !all.get(row).equals(actual)) {
            assertThat(actual).as("seed %s, %s, row %s", seed, hint, row).isEqualTo(all.get(row));
          }
        }
        total += all.size();
        kept += read.size();
      }
    }
    assertThat(kept).isLessThan(total * 9 / 10);
  }

  private static Condition condition(RandomFile file, Random random, int depth) {
    return switch (depth == 0 ? 0 : random.nextInt(6)) {
      case 1 -> new Condition.Not(condition(file, random, depth - 1));
      case 2 ->
          Condition.all(condition(file, random, depth - 1), condition(file, random, depth - 1));
      case 3 ->
          Condition.any(condition(file, random, depth - 1), condition(file, random, depth - 1));
      default -> test(file, random);
    };
  }

  private static Condition test(RandomFile file, Random random) {
    List<String> names = new ArrayList<>();
    DeltaType type = file.schema();
    while (type instanceof StructType struct && (names.isEmpty() || random.nextInt(4) > 0)) {
      StructField field = struct.field(random.nextInt(struct.size()));
      names.add(field.name());
      type = field.type();
    }
    Expr.Ref column = new Expr.Ref(new ColumnPath(names));
    int kind = random.nextInt(12);
    if (kind == 0) {
      return new Condition.Untranslated("?");
    } else if (kind < 3 || !(type instanceof Primitive || type instanceof DecimalType)) {
      return new Condition.IsNull(column);
    }
    List<Expr.Literal> literals = new ArrayList<>();
    for (int i = 0; i < 3; i++) {
      List<?> row = file.rows().get(random.nextInt(file.rows().size()));
      literals.add(new Expr.Literal(type, valueOf(column, file.schema(), row)));
    }
    List<Op> ops = List.of(Op.values());
    Op op = ops.get(random.nextInt(ops.size()));
    if (kind < 7 && literals.get(0).value() instanceof String text) {
      int points = random.nextInt(1 + text.codePointCount(0, text.length()));
      return new Condition.StartsWith(
          column, text.substring(0, text.offsetByCodePoints(0, points)));
    }
    return switch (kind % 4) {
      case 0 -> new Condition.In(column, literals);
      case 1 -> new Condition.Compare(op, literals.get(0), column);
      default -> new Condition.Compare(op, column, literals.get(0));
    };
  }

  private static Object valueOf(Expr expr, StructType schema, List<?> row) {
    if (expr instanceof Expr.Literal literal) {
      return literal.value();
    }
    Object value = row;
    DeltaType type = schema;
    for (String name : ((Expr.Ref) expr).path().names()) {
      int index = ((StructType) type).indexOf(name);
      value = value == null ? null : ((List<?>) value).get(index);
      type = ((StructType) type).field(index).type();
    }
    return value;
  }

  /** Whether the condition, or its negation, can be true of the row. */
  private static boolean isTrue(
      Condition condition, boolean negated, StructType schema, List<?> row) {
    Predicate<Condition> part = inner -> isTrue(inner, negated, schema, row);
    if (condition instanceof Condition.Not not) {
      return isTrue(not.inner(), !negated, schema, row);
    } else if (condition instanceof Condition.All all) {
      return negated ? all.parts().stream().anyMatch(part) : all.parts().stream().allMatch(part);
    } else if (condition instanceof Condition.Any any) {
      return negated ? any.parts().stream().allMatch(part) : any.parts().stream().anyMatch(part);
    } else if (condition instanceof Condition.In in) {
      return part.test(
          new Condition.Any(
              in.choices().stream()
                  .<Condition>map(choice -> new Condition.Compare(Op.EQ, in.value(), choice))
                  .toList()));
    } else if (condition instanceof Condition.IsNull isNull) {
      return (valueOf(isNull.value(), schema, row) == null) != negated;
    } else if (condition instanceof Condition.StartsWith starts) {
      return valueOf(starts.value(), schema, row) instanceof String text
          && text.startsWith(starts.prefix()) != negated;
    } else if (condition instanceof Condition.Compare compare) {
      Object left = valueOf(compare.left(), schema, row);
      Object right = valueOf(compare.right(), schema, row);
      DeltaType type =
          ((Expr.Literal)
                  (compare.left() instanceof Expr.Literal ? compare.left() : compare.right()))
              .type();
      return left != null
          && right != null
          && compare.op().holds(Values.compare(type, left, right)) != negated;
    }
    return true;
  }
}
