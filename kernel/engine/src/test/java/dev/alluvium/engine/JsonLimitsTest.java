package dev.alluvium.engine;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.alluvium.kernel.data.Batch;
import dev.alluvium.kernel.data.ColumnData;
import dev.alluvium.kernel.engine.FileInfo;
import dev.alluvium.kernel.engine.JsonHandler;
import dev.alluvium.kernel.engine.Location;
import dev.alluvium.kernel.errors.DeltaException;
import dev.alluvium.kernel.errors.ErrorCode;
import dev.alluvium.kernel.types.Primitive;
import dev.alluvium.kernel.types.StructField;
import dev.alluvium.kernel.types.StructType;
import dev.alluvium.testkit.CountingStorage;
import dev.alluvium.testkit.FaultyStorage;
import dev.alluvium.testkit.InMemoryStorage;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** What the default JSON handler promises beyond the contract. */
class JsonLimitsTest {
  private static final Location FILE = Location.of("memory://bucket/commit.json");
  private static final StructType TEXT = StructType.of(StructField.of("s", Primitive.STRING));

  private final InMemoryStorage files = new InMemoryStorage();
  private final FaultyStorage faults = new FaultyStorage(files);
  private final CountingStorage counted = new CountingStorage(faults);
  private final JsonHandler json = DefaultEngine.on(counted).json();

  @Test
  void batchesAreBoundedInRowsAndBytes() {
    assertThat(sizes("{}\n".repeat(10_000))).containsExactly(4096, 4096, 1808);
    assertThat(sizes(("{\"s\":\"" + "x".repeat(3 << 20) + "\"}\n").repeat(3)))
        .containsExactly(2, 1);
  }

  @Test
  void aSmallFileTakesOneRead() {
    assertThat(sizes("{}\n".repeat(4000))).containsExactly(4000);
    assertThat(counted.calls())
        .map(Object::toString)
        .containsExactly("OPEN commit.json", "READ commit.json");
  }

  @Test
  void aFailedReadIsNotTakenForDamageOrForTheEnd() {
    faults.failAfter(2, FaultyStorage.Fault.BEFORE);

    assertThatThrownBy(() -> sizes("{} \n".repeat(300_000)))
        .isInstanceOfSatisfying(
            DeltaException.class, e -> assertThat(e.code()).isEqualTo(ErrorCode.STORAGE));
  }

  @Test
  void damageIsReportedWithItsLine() {
    assertThatThrownBy(() -> sizes("{}\n{}\n{\"s\":\"a\",\"s\":\"b\"}"))
        .hasMessageContainingAll("commit.json", "line 3", "'s' appears twice");
  }

  @Test
  void manyStatisticsKeepTheirRows() {
    List<String> values = IntStream.range(0, 20_000).mapToObj(Integer::toString).toList();

    assertThat(parse(values.stream().map(v -> "{\"s\":\"" + v + "\"}").toList())).isEqualTo(values);
  }

  @Test
  void twoHalvesNeverMakeADocument() {
    assertThat(parse(List.of("{\"s\":\"a", "b\"}", "{\"s\":\"c\"}")))
        .containsExactly(null, null, "c");
  }

  @Test
  void aBoundThatEndsInHalfACharacterIsNull() {
    assertThat(parse(List.of("{\"s\":\"a\\ud83d\"}", "{\"s\":\"\\ud83d\\ude00\"}")))
        .containsExactly(null, "😀");
  }

  private List<Object> parse(List<String> documents) {
    Batch column = Batch.ofRows(TEXT, documents.stream().map(List::of).toList());
    Batch parsed =
        json.parse((ColumnData.Bytes) column.column(0), column.size(), column.selection(), TEXT);
    return parsed.rows().stream().map(row -> row.get(0)).toList();
  }

  private List<Integer> sizes(String content) {
    FileInfo file = files.put(FILE, content.getBytes(UTF_8));
    return json.read(List.of(file), TEXT).map(read -> read.batch().size()).toList();
  }
}
