package dev.alluvium.testkit.internal;

import dev.alluvium.kernel.data.Values;
import dev.alluvium.kernel.types.ArrayType;
import dev.alluvium.kernel.types.DecimalType;
import dev.alluvium.kernel.types.DeltaType;
import dev.alluvium.kernel.types.MapType;
import dev.alluvium.kernel.types.Primitive;
import dev.alluvium.kernel.types.Shape;
import dev.alluvium.kernel.types.StructField;
import dev.alluvium.kernel.types.StructType;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Makes up schemas and rows from a seed, with the extremes of each type among them. */
public final class RandomData {
  private static final List<Primitive> PRIMITIVES =
      List.of(
          Primitive.BOOLEAN,
          Primitive.BYTE,
          Primitive.SHORT,
          Primitive.INT,
          Primitive.LONG,
          Primitive.FLOAT,
          Primitive.DOUBLE,
          Primitive.STRING,
          Primitive.BINARY,
          Primitive.DATE,
          Primitive.TIMESTAMP,
          Primitive.TIMESTAMP_NTZ);
  private static final double[] SPECIAL_NUMBERS = {
    0.0, -0.0, Double.NaN, Double.POSITIVE_INFINITY, Double.NEGATIVE_INFINITY, Float.MIN_VALUE
  };
  private static final int[] CODE_POINTS = {
    0, 'a', 'b', 0x7F, 0xE9, 0xFF, 0xFFFD, 0x1F600, 0x10FFFF
  };

  private final Random random;

  public RandomData(long seed) {
    this.random = new Random(seed);
  }

  /** A struct of one to {@code maxFields} fields, with types nested up to the given depth. */
  public StructType schema(int maxFields, int depth) {
    List<StructField> fields = new ArrayList<>();
    for (int i = 0, count = 1 + random.nextInt(maxFields); i < count; i++) {
      fields.add(new StructField("f" + i, type(depth), random.nextInt(4) > 0, Map.of()));
    }
    return new StructType(fields);
  }

  /** Rows of {@link Values}. Each column has its own share of nulls and of repeated values. */
  public List<List<@Nullable Object>> rows(StructType schema, int count) {
    Supplier<List<@Nullable Object>> rows = structs(schema);
    return Stream.generate(rows).limit(count).toList();
  }

  /** A copy of {@link Values} in which binaries are text and maps are ordered, for equals. */
  public static @Nullable Object comparable(@Nullable Object value) {
    if (value instanceof byte[] bytes) {
      return "0x" + HexFormat.of().formatHex(bytes);
    }
    if (value instanceof Map<?, ?> map) {
      return map.entrySet().stream()
          .map(entry -> comparable(Arrays.asList(entry.getKey(), entry.getValue())))
          .toList();
    }
    return value instanceof List<?> list
        ? list.stream().map(RandomData::comparable).toList()
        : value;
  }

  private DeltaType type(int depth) {
    return switch (random.nextInt(depth == 0 ? 5 : 11)) {
      case 0 -> {
        int precision = 1 + random.nextInt(DecimalType.MAX_PRECISION);
        yield new DecimalType(precision, random.nextInt(precision + 1));
      }
      case 5, 6 -> new ArrayType(type(depth - 1), random.nextBoolean());
      case 7 -> new MapType(type(depth - 1), type(depth - 1), random.nextBoolean());
      case 8, 9 -> schema(3, depth - 1);
      case 10 -> Primitive.VARIANT;
      default -> PRIMITIVES.get(random.nextInt(PRIMITIVES.size()));
    };
  }

  private Supplier<@Nullable Object> values(DeltaType type, boolean nullable) {
    Supplier<?> present = present(type);
    int nullPercent = nullable ? new int[] {0, 1, 1, 30, 30, 30, 95, 100}[random.nextInt(8)] : 0;
    return () -> random.nextInt(100) < nullPercent ? null : present.get();
  }

  private Supplier<?> present(DeltaType type) {
    if (type.shape() == Shape.STRUCTS) {
      return structs(StructType.layoutOf(type));
    }
    if (type instanceof ArrayType array) {
      Supplier<@Nullable Object> elements = values(array.element(), array.containsNull());
      return () -> Stream.generate(elements).limit(random.nextInt(4)).toList();
    }
    if (type instanceof MapType map) {
      Supplier<?> keys = present(map.key());
      Supplier<@Nullable Object> values = values(map.value(), map.valueContainsNull());
      return () -> {
        Map<Object, @Nullable Object> entries = new LinkedHashMap<>();
        for (int i = random.nextInt(4); i > 0; i--) {
          entries.put(keys.get(), values.get());
        }
        return entries;
      };
    }
    boolean extremes = random.nextInt(3) == 0;
    int distinct = new int[] {0, 0, 1, 2, 17, 600}[random.nextInt(6)];
    List<Object> pool = Stream.generate(() -> scalar(type, extremes)).limit(distinct).toList();
    int repeatPercent = random.nextBoolean() ? 0 : 90;
    Object[] last = {scalar(type, extremes)};
    return () -> {
      if (random.nextInt(100) >= repeatPercent) {
        last[0] = distinct == 0 ? scalar(type, extremes) : pool.get(random.nextInt(distinct));
      }
      return last[0];
    };
  }

  private Supplier<List<@Nullable Object>> structs(StructType type) {
    List<Supplier<@Nullable Object>> fields =
        type.fields().stream().map(field -> values(field.type(), field.nullable())).toList();
    return () -> {
      List<@Nullable Object> values = new ArrayList<>(fields.size());
      fields.forEach(field -> values.add(field.get()));
      return values;
    };
  }

  private Object scalar(DeltaType type, boolean extremes) {
    boolean extreme = extremes && random.nextInt(10) == 0;
    if (type instanceof DecimalType decimal) {
      BigInteger limit = BigInteger.TEN.pow(decimal.precision());
      BigInteger digits =
          extreme
              ? limit.subtract(BigInteger.ONE)
              : new BigInteger(random.nextInt(128), random).mod(limit);
      return new BigDecimal(random.nextBoolean() ? digits : digits.negate(), decimal.scale());
    }
    long bits =
        extreme ? Long.MAX_VALUE + random.nextInt(2) : random.nextLong() >> random.nextInt(64);
    double number =
        extreme
            ? SPECIAL_NUMBERS[random.nextInt(SPECIAL_NUMBERS.length)]
            : random.nextGaussian() * 1e3;
    int length = random.nextInt(extreme ? 300 : 12);
    return switch ((Primitive) type) {
      case BOOLEAN -> random.nextBoolean();
      case BYTE -> Byte.valueOf((byte) bits);
      case SHORT -> Short.valueOf((short) bits);
      case INT -> Integer.valueOf((int) (extreme ? bits >> 32 : bits));
      case LONG -> Long.valueOf(bits);
      case FLOAT -> Float.valueOf((float) number);
      case DOUBLE -> Double.valueOf(number);
      case DATE -> LocalDate.ofEpochDay(extreme ? bits >> 32 : bits % 50_000);
      case TIMESTAMP -> Instant.EPOCH.plus(bits, ChronoUnit.MICROS);
      case TIMESTAMP_NTZ ->
          LocalDateTime.ofInstant(Instant.EPOCH.plus(bits, ChronoUnit.MICROS), ZoneOffset.UTC);
      case STRING -> {
        int[] text = random.ints(length, 0, CODE_POINTS.length).map(i -> CODE_POINTS[i]).toArray();
        yield new String(text, 0, length);
      }
      case BINARY -> {
        byte[] bytes = new byte[length];
        random.nextBytes(bytes);
        yield bytes;
      }
      default -> throw new IllegalArgumentException("No values are made up for " + type);
    };
  }
}
