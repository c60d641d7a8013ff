package dev.alluvium.parquet.write;

import static org.apache.parquet.filter2.predicate.FilterApi.binaryColumn;
import static org.apache.parquet.filter2.predicate.FilterApi.doubleColumn;
import static org.apache.parquet.filter2.predicate.FilterApi.eq;
import static org.apache.parquet.filter2.predicate.FilterApi.gt;
import static org.apache.parquet.filter2.predicate.FilterApi.intColumn;
import static org.apache.parquet.filter2.predicate.FilterApi.longColumn;
import static org.assertj.core.api.Assertions.assertThat;

import dev.alluvium.kernel.types.ArrayType;
import dev.alluvium.kernel.types.Primitive;
import dev.alluvium.kernel.types.StructField;
import dev.alluvium.kernel.types.StructType;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.parquet.filter2.compat.FilterCompat;
import org.apache.parquet.filter2.predicate.FilterPredicate;
import org.apache.parquet.io.api.Binary;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** parquet-hadoop skips by our statistics, dictionaries and page indexes, and loses no row. */
class FilteredReadTest {
  private static final int ROWS = 70_000;
  private static final int PAGE = 21_100;
  private static final StructType SCHEMA =
      StructType.of(
          StructField.notNull("id", Primitive.LONG),
          StructField.of("name", Primitive.STRING),
          StructField.of("even", Primitive.INT),
          StructField.of("score", Primitive.DOUBLE),
          StructField.of("tags", new ArrayType(Primitive.INT, true)));

  private static Written file;

  @BeforeAll
  static void write(@TempDir Path folder) throws IOException {
    file =
        Written.of(
            folder, SCHEMA, IntStream.range(0, ROWS).mapToObj(FilteredReadTest::row).toList());
  }

  @Test
  void aNumberIsFoundInOnePageAndNestedColumnsStayInStep() throws IOException {
    assertThat(read(eq(longColumn("id"), 50_000L)))
        .hasSizeLessThan(PAGE)
        .contains(row(50_000))
        .allMatch(found -> found.equals(row(((Long) found.get(0)).intValue())));
  }

  @Test
  void aStringLongerThanTheIndexKeepsIsFound() throws IOException {
    for (int id : new int[] {0, ROWS - 1}) {
      assertThat(read(eq(binaryColumn("name"), Binary.fromString(name(id)))))
          .hasSizeLessThan(PAGE)
          .contains(row(id));
    }
  }

  @Test
  void stringStatisticsAreTrusted() throws IOException {
    assertThat(file.rowGroups().get(0).getColumns().get(1).getStatistics().hasNonNullValue())
        .isTrue();
    assertThat(read(gt(binaryColumn("name"), Binary.fromString("9")))).isEmpty();
  }

  @Test
  void theDictionaryRulesOutAValueWithinTheBounds() throws IOException {
    assertThat(read(eq(intColumn("even"), 3))).isEmpty();
  }

  @Test
  void nullsAreFoundByTheirCounts() throws IOException {
    assertThat(read(eq(intColumn("even"), null))).hasSizeLessThan(PAGE).contains(row(30_000));
  }

  @Test
  void aNotANumberIsNeverSkipped() throws IOException {
    assertThat(read(gt(doubleColumn("score"), 1e9))).contains(row(123));
  }

  private static List<List<Object>> read(FilterPredicate predicate) throws IOException {
    return file.rowsOfPagesKeptBy(FilterCompat.get(predicate));
  }

  private static List<Object> row(int id) {
    return Arrays.asList(
        (long) id,
        name(id),
        id == 30_000 ? null : id % 5 * 2,
        id == 123 ? Double.NaN : id / 2.0,
        Collections.nCopies(id % 3, id));
  }

  private static String name(int id) {
    return (100_000 + id) + "-" + "\u20ac".repeat(22);
  }
}
