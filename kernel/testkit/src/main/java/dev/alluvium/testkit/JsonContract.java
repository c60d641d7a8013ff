package dev.alluvium.testkit;

import static dev.alluvium.testkit.Samples.assertFails;
import static dev.alluvium.testkit.Samples.row;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.alluvium.kernel.data.Batch;
import dev.alluvium.kernel.data.ColumnBuilder;
import dev.alluvium.kernel.data.ColumnData;
import dev.alluvium.kernel.data.Selection;
import dev.alluvium.kernel.engine.FieldHints;
import dev.alluvium.kernel.engine.FileBatch;
import dev.alluvium.kernel.engine.FileInfo;
import dev.alluvium.kernel.engine.JsonHandler;
import dev.alluvium.kernel.errors.ErrorCode;
import dev.alluvium.kernel.types.ArrayType;
import dev.alluvium.kernel.types.DecimalType;
import dev.alluvium.kernel.types.DeltaType;
import dev.alluvium.kernel.types.MapType;
import dev.alluvium.kernel.types.Primitive;
import dev.alluvium.kernel.types.StructField;
import dev.alluvium.kernel.types.StructType;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.math.BigDecimal;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Test;

/** What the kernel relies on in {@link JsonHandler}. */
public interface JsonContract extends EngineUnderTest {
  @Test
  default void jsonReadsFilesInOrderAndNumbersTheirRows() throws IOException {
    String many =
        IntStream.range(0, 10_000)
            .mapToObj(i -> "{\"n\":" + i + "}\n")
            .collect(Collectors.joining());
    List<FileInfo> files =
        List.of(json("b", many), json("empty", ""), json("a", "{\"n\":0}\r\n\n{\"n\":1}"));

    List<String> seen = new ArrayList<>();
    for (FileBatch read :
        engine().json().read(files, StructType.of(StructField.of("n", Primitive.LONG))).toList()) {
      assertThat(read.batch().rows().get(0)).containsExactly(read.firstRow());
      seen.addAll(Collections.nCopies(read.batch().size(), read.file().location().name()));
    }

    assertThat(seen).hasSize(10_002).endsWith("b", "a", "a").startsWith("b");
  }

  @Test
  default void jsonMatchesNamesExactlyAndIgnoresTheRest() throws IOException {
    StructType shape =
        StructType.of(
            StructField.notNull("id", Primitive.LONG),
            StructField.of("values", new MapType(Primitive.STRING, Primitive.STRING, true)));
    String line =
        """
        {"ID":1,"other":{"id":[2,{}]},"values":{"a":1.50,"b":true,"c":"\\u00e9"}}
        """;

    assertThat(readJson(shape, line))
        .containsExactly(row(null, Map.of("a", "1.50", "b", "true", "c", "é")));
  }

  @Test
  default void jsonReadsWhatItWrites() throws IOException {
    List<List<?>> scalars = List.of(Samples.LOW, Samples.NULLS, Samples.HIGH);

    assertThat(readJson(Samples.SCALARS, printed(Batch.ofRows(Samples.SCALARS, scalars))))
        .isEqualTo(scalars);
    assertThat(readJson(Samples.NESTED, printed(Batch.ofRows(Samples.NESTED, Samples.NESTED_ROWS))))
        .isEqualTo(Samples.NESTED_ROWS);
  }

  @Test
  default void jsonWritesSelectedRowsWithoutNullFields() throws IOException {
    StructType shape =
        StructType.of(
            StructField.of("at", Primitive.TIMESTAMP),
            StructField.of("list", new ArrayType(Primitive.INT, true)));
    Batch rows =
        Batch.ofRows(
            shape,
            List.of(
                row(Instant.parse("1969-12-31T23:59:59.999999Z"), null),
                row(null, row(1)),
                row(null, row(null, 2))));

    assertThat(printed(rows.withSelection(Selection.of(new int[] {0, 2}, 2))))
        .isEqualTo("{\"at\":\"1969-12-31T23:59:59.999Z\"}\n{\"list\":[null,2]}\n");
  }

  @Test
  default void jsonCarriesRawFieldsAsTheyStand() throws IOException {
    StructType shape =
        StructType.of(
            StructField.of("raw", Primitive.STRING).withMetadata(FieldHints.RAW_JSON, true));
    String raw = "{\"a\":[1.10,null,{}],\"b\":\"x\"}";
    String lines = "{\"raw\":" + raw + "}\n{\"raw\":\"text\"}\n";

    List<List<?>> rows = readJson(shape, lines);

    assertThat(rows).containsExactly(row(raw), row("\"text\""));
    assertThat(printed(Batch.ofRows(shape, rows))).isEqualTo(lines);
  }

  @Test
  default void jsonRefusesDamagedAndMissingFiles() throws IOException {
    StructType shape = StructType.of(StructField.of("n", Primitive.INT));
    for (String bad :
        List.of(
            "{\"n\":1",
            "{\"x\":\"ab",
            "{\"n\":\"x\"}",
            "{\"n\":1.5}",
            "{\"n\":3000000000}",
            "[]",
            "\0\0\0\0")) {
      assertFails(
          ErrorCode.CORRUPT_TABLE, "lines.json", () -> readJson(shape, "{\"n\":1}\n" + bad));
    }
    FileInfo cut = new FileInfo(json("cut", "{}\n").location(), 6, 0);
    FileInfo gone = new FileInfo(root().child("gone"), 3, 0);

    assertFails(
        ErrorCode.CORRUPT_TABLE, "cut", () -> engine().json().read(List.of(cut), shape).toList());
    assertFails(
        ErrorCode.FILE_MISSING, "gone", () -> engine().json().read(List.of(gone), shape).toList());
  }

  @Test
  default void jsonParsesOnlySelectedStatisticsAndSurvivesMalformedOnes() {
    StructType shape =
        StructType.of(StructField.of("n", Primitive.LONG), StructField.of("m", Primitive.LONG));
    for (String bad :
        Arrays.asList(null, "", "{\"n\":12", "{\"n\":1,\"m\":", "7", "{\"n\":1}{", "nonsense")) {
      Batch parsed =
          parse(
              shape,
              Selection.of(new int[] {1, 2, 3}, 3),
              "{\"n\":0}",
              "{\"n\":1}",
              bad,
              "{\"m\":3} ",
              "{}");

      assertThat(parsed.size()).isEqualTo(5);
      assertThat(parsed.selection().row(0)).isEqualTo(1);
      assertThat(parsed.rows())
          .as(bad)
          .isEqualTo(List.of(row(1L, null), row(null, null), row(null, 3L)));
    }
  }

  @Test
  default void jsonParsesStatisticsExactly() {
    Instant noon = Instant.parse("2020-01-02T12:00:00Z");

    assertStatistic(Primitive.LONG, "9007199254740993", 9007199254740993L);
    assertStatistic(
        new DecimalType(38, 2),
        "12345678901234567890.1",
        new BigDecimal("12345678901234567890.10"));
    assertStatistic(new DecimalType(5, 1), "1E+3", new BigDecimal("1000.0"));
    assertStatistic(Primitive.DOUBLE, "\"NaN\"", Double.NaN);
    assertStatistic(Primitive.FLOAT, "\"-Infinity\"", Float.NEGATIVE_INFINITY);
    assertStatistic(Primitive.DOUBLE, "3", 3.0);
    assertStatistic(Primitive.DATE, "\"+10000-01-02\"", LocalDate.of(10_000, 1, 2));
    assertStatistic(Primitive.TIMESTAMP, "\"2020-01-02T04:00:00.000-08:00\"", noon);
    assertStatistic(Primitive.TIMESTAMP, "\"2020-01-02T12:00:00.000001\"", noon.plusNanos(1000));
    assertStatistic(Primitive.TIMESTAMP_NTZ, "\"2020-01-02\"", LocalDateTime.of(2020, 1, 2, 0, 0));
  }

  @Test
  default void jsonMakesStatisticsThatDoNotFitNull() {
    assertStatistic(Primitive.BYTE, "128", null);
    assertStatistic(Primitive.INT, "1.5", null);
    assertStatistic(Primitive.LONG, "9223372036854775808", null);
    assertStatistic(Primitive.LONG, "{\"v\":[1]}", null);
    assertStatistic(Primitive.FLOAT, "1e300", null);
    assertStatistic(Primitive.BOOLEAN, "1", null);
    assertStatistic(new DecimalType(4, 2), "1.234", null);
    assertStatistic(new DecimalType(4, 2), "100", null);
    assertStatistic(Primitive.DATE, "\"2021-02-29\"", null);
    assertStatistic(Primitive.TIMESTAMP, "\"yesterday\"", null);
    assertStatistic(Primitive.TIMESTAMP, "\"2020-01-02T12:00:00.0000001Z\"", null);
    assertStatistic(StructType.of(StructField.of("x", Primitive.INT)), "[1]", null);
  }

  private void assertStatistic(DeltaType type, String json, @Nullable Object expected) {
    StructType shape =
        StructType.of(StructField.of("v", type), StructField.of("after", Primitive.INT));
    Batch parsed = parse(shape, Selection.all(1), "{\"v\":" + json + ",\"after\":1}");
    assertThat(parsed.rows()).as("%s as %s", json, type).isEqualTo(List.of(row(expected, 1)));
  }

  private Batch parse(StructType shape, Selection rows, @Nullable String... documents) {
    ColumnBuilder column = ColumnBuilder.of(Primitive.STRING);
    Arrays.asList(documents).forEach(column::appendValue);
    return engine().json().parse((ColumnData.Bytes) column.build(), documents.length, rows, shape);
  }

  private String printed(Batch rows) throws IOException {
    ByteArrayOutputStream out =
        new ByteArrayOutputStream() {
          @Override
          public void close() {
            throw new AssertionError("The handler closed its caller's stream.");
          }
        };
    engine().json().write(rows, out);
    return out.toString(UTF_8);
  }

  private List<List<?>> readJson(StructType shape, String lines) throws IOException {
    return Samples.rows(
        engine().json().read(List.of(json("lines.json", lines)), shape).map(FileBatch::batch));
  }

  private FileInfo json(String name, String content) throws IOException {
    return Samples.put(engine(), root().child(name), Samples.text(content));
  }
}
