package dev.alluvium.kernel.internal.skipping;

import dev.alluvium.kernel.errors.DeltaException;
import dev.alluvium.kernel.expressions.Condition;
import dev.alluvium.kernel.expressions.Condition.All;
import dev.alluvium.kernel.expressions.Condition.Any;
import dev.alluvium.kernel.expressions.Condition.Compare;
import dev.alluvium.kernel.expressions.Condition.In;
import dev.alluvium.kernel.expressions.Condition.IsNull;
import dev.alluvium.kernel.expressions.Condition.Not;
import dev.alluvium.kernel.expressions.Condition.StartsWith;
import dev.alluvium.kernel.expressions.Expr;
import dev.alluvium.kernel.internal.codec.TagReader;
import dev.alluvium.kernel.internal.codec.TagWriter;
import dev.alluvium.kernel.internal.schema.PartitionValues;
import dev.alluvium.kernel.types.ColumnPath;
import dev.alluvium.kernel.types.DeltaType;
import dev.alluvium.kernel.types.Primitive;
import dev.alluvium.kernel.types.StructType;
import java.time.DateTimeException;
import java.time.Duration;
import java.time.Period;
import java.util.HexFormat;
import java.util.List;

/**
 * The serialised form of a {@link BoundCondition}'s tree. Literals take their types from the
 * schema.
 */
public final class ConditionCodec {
  private static final int VERSION = 1;
  private static final int KIND = 1;
  private static final int PART = 2;
  private static final int COLUMN = 3;
  private static final int LITERAL = 4;

  private ConditionCodec() {}

  public static byte[] toBytes(Condition node) {
    TagWriter out = new TagWriter(VERSION);
    if (node instanceof All all) {
      return withParts(out.string(KIND, "AND"), all.parts());
    }
    if (node instanceof Any any) {
      return withParts(out.string(KIND, "OR"), any.parts());
    }
    if (node instanceof Not not) {
      return withParts(out.string(KIND, "NOT"), List.of(not.inner()));
    }
    out.strings(COLUMN, BoundCondition.columnOf(node).names());
    if (node instanceof Compare compare) {
      out.string(KIND, compare.op().name()).string(LITERAL, text((Expr.Literal) compare.right()));
    } else if (node instanceof In in) {
      out.string(KIND, "IN")
          .strings(LITERAL, in.choices().stream().map(ConditionCodec::text).toList());
    } else if (node instanceof StartsWith starts) {
      out.string(KIND, "STARTS").string(LITERAL, starts.prefix());
    } else {
      out.string(KIND, "NULL");
    }
    return out.toBytes();
  }

  public static Condition fromBytes(byte[] bytes, StructType schema) {
    TagReader in = new TagReader("condition", bytes, VERSION, LITERAL);
    List<Condition> parts = in.all(PART).stream().map(part -> fromBytes(part, schema)).toList();
    String kind = in.string(KIND);
    try {
      if (!in.has(COLUMN)) {
        return switch (kind) {
          case "AND" -> new All(parts);
          case "OR" -> new Any(parts);
          case "NOT" -> new Not(parts.get(0));
          default -> throw in.damaged("'" + kind + "' is no connective");
        };
      }
      Expr.Ref column = new Expr.Ref(new ColumnPath(in.strings(COLUMN)));
      DeltaType type =
          schema
              .find(column.path())
              .orElseThrow(() -> in.damaged("it names an unknown column"))
              .type();
      return switch (kind) {
        case "NULL" -> new IsNull(column);
        case "STARTS" -> new StartsWith(column, in.string(LITERAL));
        case "IN" ->
            new In(column, in.strings(LITERAL).stream().map(text -> literal(type, text)).toList());
        default ->
            new Compare(Condition.Op.valueOf(kind), column, literal(type, in.string(LITERAL)));
      };
    } catch (IllegalArgumentException | IndexOutOfBoundsException | DateTimeException e) {
      DeltaException damaged = in.damaged("a test of kind '" + kind + "' is malformed");
      damaged.addSuppressed(e);
      throw damaged;
    }
  }

  private static byte[] withParts(TagWriter out, List<Condition> parts) {
    parts.forEach(part -> out.bytes(PART, toBytes(part)));
    return out.toBytes();
  }

  private static String text(Expr.Literal literal) {
    return literal.value() instanceof byte[] bytes
        ? HexFormat.of().formatHex(bytes)
        : String.valueOf(literal.value());
  }

  private static Expr.Literal literal(DeltaType type, String text) {
    Object value =
        type instanceof Primitive primitive
            ? switch (primitive) {
              case STRING -> text;
              case BINARY -> HexFormat.of().parseHex(text);
              case INTERVAL_YEAR_MONTH -> Period.parse(text);
              case INTERVAL_DAY_TIME -> Duration.parse(text);
              default -> PartitionValues.parse(type, text);
            }
            : PartitionValues.parse(type, text);
    return new Expr.Literal(type, value);
  }
}
