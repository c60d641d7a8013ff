package dev.alluvium.kernel.internal.skipping;

import static org.assertj.core.api.Assertions.assertThat;

import dev.alluvium.kernel.expressions.Condition;
import dev.alluvium.kernel.expressions.Condition.Op;
import dev.alluvium.kernel.expressions.Expr;
import dev.alluvium.kernel.types.DecimalType;
import dev.alluvium.kernel.types.DeltaType;
import dev.alluvium.kernel.types.Primitive;
import dev.alluvium.kernel.types.StructField;
import dev.alluvium.kernel.types.StructType;
import java.math.BigDecimal;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.Period;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import org.junit.jupiter.api.Test;

/** Every kind of test and of literal, as a scan spec in a savepoint holds it. */
class StoredConditionTest {
  private static final String VERSION_1 =
      """
      AQEAAAADQU5EAgAAAGUBAQAAAAJPUgIAAAAfAQEAAAADTk9UAgAAABEBAwAAAAJjMAEAAAAETlVMTAIAAAAZAQMA
      AAACYzABAAAABlNUQVJUUwQAAAABYQIAAAAWAQMAAAACYzABAAAAAklOBAAAAALDqQIAAAAWAQMAAAACYzABAAAA
      AkVRBAAAAALDqQIAAAAYAQMAAAACYzEBAAAAAk5FBAAAAAR0cnVlAgAAABYBAwAAAAJjMgEAAAACTFQEAAAAAi0x
      AgAAABUBAwAAAAJjMwEAAAACTEUEAAAAATICAAAAFQEDAAAAAmM0AQAAAAJHVAQAAAABMwIAAAAVAQMAAAACYzUB
      AAAAAkdFBAAAAAE0AgAAABcBAwAAAAJjNgEAAAACRVEEAAAAA05hTgIAAAAaAQMAAAACYzcBAAAAAkVRBAAAAAYx
      LjVFMjACAAAAGQEDAAAAAmM4AQAAAAJFUQQAAAAFLTEuNTACAAAAGAEDAAAAAmM5AQAAAAJFUQQAAAAEMDBmZgIA
      AAAfAQMAAAADYzEwAQAAAAJFUQQAAAAKMTk2OS0xMi0zMQIAAAAwAQMAAAADYzExAQAAAAJFUQQAAAAbMTk3MC0w
      MS0wMVQwMDowMDowMS4wMDAwMDFaAgAAACUBAwAAAANjMTIBAAAAAkVRBAAAABAyMDIwLTAxLTAyVDAzOjA0AgAA
      ABoBAwAAAANjMTMBAAAAAkVRBAAAAAVQMVkyTQIAAAAcAQMAAAADYzE0AQAAAAJFUQQAAAAHUFQxTTMwUw==
      """;

  private final List<StructField> columns = new ArrayList<>();

  @Test
  void keepsItsForm() {
    Condition.Compare text = compare(Op.EQ, Primitive.STRING, "\u00e9");
    Condition all =
        Condition.all(
            Condition.any(
                new Condition.Not(new Condition.IsNull(text.left())),
                new Condition.StartsWith(text.left(), "a"),
                new Condition.In(text.left(), List.of((Expr.Literal) text.right()))),
            text,
            compare(Op.NE, Primitive.BOOLEAN, true),
            compare(Op.LT, Primitive.BYTE, (byte) -1),
            compare(Op.LE, Primitive.SHORT, (short) 2),
            compare(Op.GT, Primitive.INT, 3),
            compare(Op.GE, Primitive.LONG, 4L),
            compare(Op.EQ, Primitive.FLOAT, Float.NaN),
            compare(Op.EQ, Primitive.DOUBLE, 1.5e20),
            compare(Op.EQ, new DecimalType(20, 2), new BigDecimal("-1.50")),
            compare(Op.EQ, Primitive.BINARY, new byte[] {0, -1}),
            compare(Op.EQ, Primitive.DATE, LocalDate.of(1969, 12, 31)),
            compare(Op.EQ, Primitive.TIMESTAMP, Instant.ofEpochSecond(1, 1000)),
            compare(Op.EQ, Primitive.TIMESTAMP_NTZ, LocalDateTime.of(2020, 1, 2, 3, 4)),
            compare(Op.EQ, Primitive.INTERVAL_YEAR_MONTH, Period.of(1, 2, 0)),
            compare(Op.EQ, Primitive.INTERVAL_DAY_TIME, Duration.ofSeconds(90)));

    assertThat(Base64.getEncoder().encodeToString(ConditionCodec.toBytes(all)))
        .isEqualToIgnoringWhitespace(VERSION_1);
    byte[] golden = Base64.getMimeDecoder().decode(VERSION_1);
    assertThat(ConditionCodec.fromBytes(golden, new StructType(columns)))
        .hasToString(all.toString());
  }

  private Condition.Compare compare(Op op, DeltaType type, Object value) {
    String name = "c" + columns.size();
    columns.add(StructField.of(name, type));
    return new Condition.Compare(op, Expr.column(name), new Expr.Literal(type, value));
  }
}
