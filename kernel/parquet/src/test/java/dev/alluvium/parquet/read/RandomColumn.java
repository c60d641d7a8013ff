package dev.alluvium.parquet.read;

import dev.alluvium.kernel.types.ArrayType;
import dev.alluvium.kernel.types.DeltaType;
import dev.alluvium.kernel.types.MapType;
import dev.alluvium.kernel.types.StructField;
import dev.alluvium.kernel.types.StructType;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;

/**
 * A column of a random type, in one of the ways in which writers store it.
 *
 * @param declaration the stored field in the syntax of a Parquet schema, with {@code $} for its
 *     name
 * @param values draws a value that is not null
 * @param toStored gives a value's form for the {@link ReferenceWriter}
 */
record RandomColumn(
    DeltaType type,
    String declaration,
    Function<Random, Object> values,
    UnaryOperator<Object> toStored) {

  /** A struct's field, an array's element or a map's value. */
  private record Member(RandomColumn column, boolean optional, double nullShare) {
    static Member of(Random random, RandomColumn column) {
      boolean optional = random.nextInt(4) > 0;
      double[] shares = {0, 0.02, 0.3, 0.3, 0.98, 1};
      return new Member(column, optional, optional ? shares[random.nextInt(shares.length)] : 0);
    }

    String declare(String name) {
      return (optional ? "optional " : "required ") + column.named(name);
    }

    Object draw(Random random) {
      return random.nextDouble() < nullShare ? null : column.values.apply(random);
    }

    Object store(Object value) {
      return value == null ? null : column.toStored.apply(value);
    }
  }

  String named(String name) {
    return declaration.replace("$", name);
  }

  static RandomColumn any(Random random, int depth) {
    return switch (depth == 0 ? 0 : random.nextInt(7)) {
      case 1 -> struct(random, 1 + random.nextInt(3), depth - 1);
      case 2, 3 -> array(random, depth - 1);
      case 4 -> map(random, depth - 1);
      default -> RandomScalars.any(random);
    };
  }

  static RandomColumn struct(Random random, int width, int depth) {
    List<Member> members = new ArrayList<>();
    List<StructField> fields = new ArrayList<>();
    StringBuilder declaration = new StringBuilder("group $ {");
    for (int i = 0; i < width; i++) {
      Member member = Member.of(random, any(random, depth));
      members.add(member);
      fields.add(StructField.of("f" + i, member.column.type));
      declaration.append(member.declare("f" + i));
    }
    return new RandomColumn(
        new StructType(fields),
        declaration + "}",
        r -> members.stream().map(member -> member.draw(r)).toList(),
        value ->
            IntStream.range(0, width)
                .mapToObj(i -> members.get(i).store(((List<?>) value).get(i)))
                .toList());
  }

  private static RandomColumn array(Random random, int depth) {
    RandomColumn column = any(random, depth);
    boolean twoLevels = random.nextInt(3) == 0;
    Member element = twoLevels ? new Member(column, false, 0) : Member.of(random, column);
    int longest = random.nextInt(5);
    UnaryOperator<Object> wrap =
        twoLevels ? element::store : value -> Collections.singletonList(element.store(value));
    return new RandomColumn(
        new ArrayType(column.type, true),
        twoLevels
            ? "group $ (LIST) { repeated " + column.named("array") + "}"
            : "group $ (LIST) { repeated group list {" + element.declare("element") + "}}",
        r -> IntStream.range(0, r.nextInt(longest + 1)).mapToObj(i -> element.draw(r)).toList(),
        value -> List.of(((List<?>) value).stream().map(wrap).toList()));
  }

  private static RandomColumn map(Random random, int depth) {
    Member key = new Member(RandomScalars.any(random), false, 0);
    Member value = Member.of(random, any(random, depth));
    String entries = random.nextBoolean() ? "key_value" : "map (MAP_KEY_VALUE)";
    return new RandomColumn(
        new MapType(key.column.type, value.column.type, true),
        "group $ (MAP) { repeated group "
            + entries
            + " {"
            + key.declare("key")
            + value.declare("value")
            + "}}",
        r -> {
          Map<Object, Object> map = new LinkedHashMap<>();
          for (int i = r.nextInt(4); i > 0; i--) {
            map.put(key.draw(r), value.draw(r));
          }
          return map;
        },
        map ->
            List.of(
                ((Map<?, ?>) map)
                    .entrySet().stream()
                        .map(e -> Arrays.asList(key.store(e.getKey()), value.store(e.getValue())))
                        .toList()));
  }
}
