package dev.alluvium.parquet.read;

import static dev.alluvium.parquet.read.StoredFile.struct;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.alluvium.kernel.data.Cursor;
import dev.alluvium.kernel.engine.FileBatch;
import dev.alluvium.kernel.engine.FileInfo;
import dev.alluvium.kernel.engine.FileSlice;
import dev.alluvium.kernel.engine.Location;
import dev.alluvium.kernel.errors.DeltaException;
import dev.alluvium.kernel.errors.ErrorCode;
import dev.alluvium.kernel.expressions.Condition;
import dev.alluvium.kernel.expressions.Expr;
import dev.alluvium.kernel.types.ArrayType;
import dev.alluvium.kernel.types.Primitive;
import dev.alluvium.kernel.types.StructType;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.Collections;
import java.util.HexFormat;
import java.util.List;
import java.util.Random;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.apache.parquet.format.AesGcmV1;
import org.apache.parquet.format.ColumnMetaData;
import org.apache.parquet.format.CompressionCodec;
import org.apache.parquet.format.EncryptionAlgorithm;
import org.apache.parquet.format.FileMetaData;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

class DamagedFilesTest {
  private static final StructType SCHEMA = struct("c", Primitive.LONG);
  private static final StructType LISTS = struct("c", new ArrayType(Primitive.LONG, false));

  private static StoredFile numbers() {
    return new ReferenceWriter("optional int64 c;")
        .rowsPerPage(10)
        .writeColumn(LongStream.range(0, 30).boxed().toArray());
  }

  private static ColumnMetaData firstChunk(FileMetaData footer) {
    return footer.getRow_groups().get(0).getColumns().get(0).getMeta_data();
  }

  static IntStream seeds() {
    return IntStream.range(0, Integer.getInteger("seeds", 24));
  }

  /** Without checksums a changed value cannot be noticed, but a changed count must be. */
  @ParameterizedTest
  @MethodSource("seeds")
  void changedBytesGiveOurErrorOrEveryRow(int seed) {
    Random random = new Random(seed * 6007L);
    RandomFile written = RandomFile.of(random, seed % 4, 50, false);
    for (int i = 0; i < 150; i++) {
      byte[] bytes = written.file().bytes.clone();
      int at = random.nextInt(i % 3 == 0 ? bytes.length : written.file().footerStart());
      bytes[at] ^= (byte) (i % 2 == 0 ? 1 << random.nextInt(8) : 1 + random.nextInt(255));
      if (i % 10 == 0) {
        Arrays.fill(bytes, at, Math.min(bytes.length, at + 4), (byte) 0xFF);
      }
      StoredFile damaged = new StoredFile(bytes);
      try {
        assertThat(damaged.rows(written.schema())).as("byte %s", at).hasSize(50);
        Condition hint = new Condition.Not(new Condition.IsNull(Expr.column("f0")));
        damaged.indexedRows(
            new FileSlice(damaged.info, 0, bytes.length, 20), written.schema(), hint);
      } catch (DeltaException e) {
        assertThat(e).hasMessageContaining(StoredFile.LOCATION.toString());
        assertThat(e.code())
            .isIn(
                ErrorCode.CORRUPT_TABLE, ErrorCode.SCHEMA_MISMATCH, ErrorCode.UNSUPPORTED_FEATURE);
      }
    }
  }

  @Test
  void checksumsRevealAChangedValue() {
    StoredFile file = new ReferenceWriter("required binary c;").writeColumn("needle");
    byte[] bytes = file.bytes.clone();
    bytes[new String(bytes, StandardCharsets.ISO_8859_1).indexOf("needle")] = 'N';

    new StoredFile(bytes)
        .assertRefused(
            struct("c", Primitive.STRING), ErrorCode.CORRUPT_TABLE, "column c", "checksum");
  }

  @Test
  void everyTruncationIsRefused() {
    StoredFile whole = numbers();
    for (int length = 0; length < whole.bytes.length; length++) {
      StoredFile cut = new StoredFile(Arrays.copyOf(whole.bytes, length));
      cut.assertRefused(SCHEMA, ErrorCode.CORRUPT_TABLE, "damaged");
      assertThatThrownBy(
              () -> cut.open(FileSlice.whole(whole.info), SCHEMA, Condition.TRUE).toList())
          .hasMessageContainingAll("part-0.parquet", "truncated");
    }
  }

  @ParameterizedTest
  @ValueSource(longs = {-1, 29, 31, Long.MAX_VALUE})
  void countsThatDisagreeWithThePagesAreRefused(long rows) {
    Consumer<FileMetaData> miscount =
        footer -> footer.setNum_rows(rows).getRow_groups().get(0).setNum_rows(rows);
    StoredFile lists =
        new ReferenceWriter("repeated int64 c;")
            .rowsPerPage(10)
            .writeColumn(Collections.nCopies(30, List.of(1, 2)).toArray());

    numbers()
        .withFooter(f -> f.setNum_rows(rows))
        .assertRefused(SCHEMA, ErrorCode.CORRUPT_TABLE, "rows");
    numbers().withFooter(miscount).assertRefused(SCHEMA, ErrorCode.CORRUPT_TABLE, "rows");
    numbers()
        .withFooter(miscount.andThen(footer -> firstChunk(footer).setNum_values(rows)))
        .assertRefused(SCHEMA, ErrorCode.CORRUPT_TABLE, "damaged");
    lists.withFooter(miscount).assertRefused(LISTS, ErrorCode.CORRUPT_TABLE, "rows");
    lists
        .withFooter(footer -> firstChunk(footer).setNum_values(30 + rows))
        .assertRefused(LISTS, ErrorCode.CORRUPT_TABLE, "values");
  }

  @Test
  void aDamagedNameIsNotTakenForAMissingColumn() {
    numbers()
        .withFooter(footer -> footer.getSchema().get(1).setName("d"))
        .assertRefused(SCHEMA, ErrorCode.CORRUPT_TABLE, "schema");
  }

  @ParameterizedTest
  @ValueSource(strings = {"29fcffffff2f", "18ffffff2f", "1c1c1c1c1c1c1c1c1c1c"})
  void aFooterThatAnnouncesHugeOrEndlessStructuresIsRefused(String hex) {
    byte[] footer = HexFormat.of().parseHex(hex.repeat(5000));
    ByteBuffer bytes = ByteBuffer.allocate(footer.length + 12).order(ByteOrder.LITTLE_ENDIAN);
    bytes.put("PAR1".getBytes(UTF_8)).put(footer).putInt(footer.length).put("PAR1".getBytes(UTF_8));

    new StoredFile(bytes.array()).assertRefused(SCHEMA, ErrorCode.CORRUPT_TABLE, "footer");
  }

  @Test
  void encryptionAndOtherCodecsAreRefusedByName() {
    byte[] encryptedFooter = numbers().bytes;
    encryptedFooter[encryptedFooter.length - 1] = 'E';

    new StoredFile(encryptedFooter)
        .assertRefused(SCHEMA, ErrorCode.UNSUPPORTED_FEATURE, "encrypted");
    numbers()
        .withFooter(f -> f.setEncryption_algorithm(EncryptionAlgorithm.AES_GCM_V1(new AesGcmV1())))
        .assertRefused(SCHEMA, ErrorCode.UNSUPPORTED_FEATURE, "encrypted");
    for (CompressionCodec codec : List.of(CompressionCodec.BROTLI, CompressionCodec.LZO)) {
      numbers()
          .withFooter(footer -> firstChunk(footer).setCodec(codec))
          .assertRefused(SCHEMA, ErrorCode.UNSUPPORTED_FEATURE, codec.name());
    }
  }

  @Test
  void aCursorThatFailedNeverReportsAnEnd() {
    StoredFile file = new StoredFile(new byte[100]);
    try (Cursor<FileBatch> cursor = file.open(FileSlice.whole(file.info), SCHEMA, Condition.TRUE)) {
      assertThatThrownBy(cursor::next).isInstanceOf(DeltaException.class);
      assertThatThrownBy(cursor::next).isInstanceOf(DeltaException.class);
    }
  }

  @Test
  void aMissingFileIsNamed() {
    FileInfo gone = new FileInfo(Location.of("mem://bucket/gone.parquet"), 100, 0);

    assertThatThrownBy(() -> numbers().open(FileSlice.whole(gone), SCHEMA, Condition.TRUE).toList())
        .isInstanceOfSatisfying(
            DeltaException.class, e -> assertThat(e.code()).isEqualTo(ErrorCode.FILE_MISSING))
        .hasMessageContaining("gone.parquet");
  }
}
