package dev.alluvium.parquet.read;

import static dev.alluvium.parquet.read.StoredFile.struct;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.alluvium.kernel.data.Batch;
import dev.alluvium.kernel.engine.FileInfo;
import dev.alluvium.kernel.engine.FileSlice;
import dev.alluvium.kernel.engine.ParquetOptions;
import dev.alluvium.kernel.engine.ParquetSink;
import dev.alluvium.kernel.errors.DeltaException;
import dev.alluvium.kernel.errors.ErrorCode;
import dev.alluvium.kernel.expressions.Condition;
import dev.alluvium.kernel.types.ArrayType;
import dev.alluvium.kernel.types.Primitive;
import dev.alluvium.kernel.types.StructType;
import dev.alluvium.parquet.ColumnarParquet;
import dev.alluvium.testkit.InMemoryStorage;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;
import java.util.Collections;
import java.util.HexFormat;
import java.util.List;
import org.apache.parquet.format.CompressionCodec;
import org.apache.parquet.format.DataPageHeader;
import org.apache.parquet.format.Encoding;
import org.apache.parquet.format.FieldRepetitionType;
import org.apache.parquet.format.PageHeader;
import org.apache.parquet.format.PageType;
import org.apache.parquet.format.SchemaElement;
import org.apache.parquet.format.Util;
import org.junit.jupiter.api.Test;

/** Each of these also passes under a heap of 256 MB. */
class FileLimitsTest {
  private static final StructType NUMBERS = struct("c", Primitive.LONG);
  private static final StructType LISTS = struct("c", new ArrayType(Primitive.LONG, false));
  private static final long HALF_THE_HEAP = Runtime.getRuntime().maxMemory() / 2;

  @Test
  void aFooterOverTheLimit() {
    int length = (100 << 20) + 1;
    byte[] trailer =
        ByteBuffer.allocate(8)
            .order(ByteOrder.LITTLE_ENDIAN)
            .putInt(length)
            .put("PAR1".getBytes(UTF_8))
            .array();
    InMemoryStorage storage = new InMemoryStorage();
    FileInfo file =
        storage.put(
            StoredFile.LOCATION, ByteBuffer.allocate(length + 12).put(length + 4, trailer).array());

    assertThatThrownBy(
            () ->
                new ColumnarParquet(storage)
                    .read(List.of(FileSlice.whole(file)), NUMBERS, Condition.TRUE)
                    .toList())
        .isInstanceOf(DeltaException.class)
        .hasMessageContainingAll("footer", "100 MB");
  }

  @Test
  void aPageOverTheLimit() throws IOException {
    claimingAPageOf((1 << 30) + 1)
        .assertRefused(NUMBERS, ErrorCode.UNSUPPORTED_FEATURE, "page", "1 GB");
  }

  @Test
  void aPageThatCannotFitTheHeap() throws IOException {
    assumeTrue(HALF_THE_HEAP <= 1 << 30);

    claimingAPageOf(1 << 30)
        .assertRefused(NUMBERS, ErrorCode.UNSUPPORTED_FEATURE, "page", "half of the heap");
  }

  @Test
  void aRowOfTooManyElements() throws IOException {
    // Levels of one bit: a run of one 0, then runs of 2^27 ones.
    byte[] levels =
        HexFormat.of().parseHex("08000000" + "0200" + "808080800101" + "06000000" + "828080800100");

    onePage(
            "repeated int64 c;",
            CompressionCodec.UNCOMPRESSED,
            (1 << 27) + 1,
            levels.length,
            levels)
        .assertRefused(LISTS, ErrorCode.UNSUPPORTED_FEATURE, "a row", "limit");
  }

  @Test
  void aSchemaOverTheLimits() {
    SchemaElement group = new SchemaElement("g").setRepetition_type(FieldRepetitionType.OPTIONAL);
    StoredFile file = new ReferenceWriter("optional int64 c;").writeColumn(1);

    file.withFooter(
            f ->
                f.getSchema()
                    .addAll(1, Collections.nCopies(5000, group.deepCopy().setNum_children(1))))
        .assertRefused(NUMBERS, ErrorCode.UNSUPPORTED_FEATURE, "256 levels");
    file.withFooter(f -> f.getSchema().addAll(Collections.nCopies(100_000, group)))
        .assertRefused(NUMBERS, ErrorCode.UNSUPPORTED_FEATURE, "100000 fields");
  }

  @Test
  void aBoundThatCannotBeCutStaysOutOfTheFooter() throws IOException {
    StructType schema = struct("c", Primitive.BINARY);
    byte[] value = new byte[1 << 20];
    Arrays.fill(value, (byte) 0xFF);
    ByteArrayOutputStream out = new ByteArrayOutputStream();
    ParquetSink sink =
        new ColumnarParquet(new InMemoryStorage()).create(out, schema, ParquetOptions.DEFAULT);
    sink.append(Batch.ofRows(schema, List.of(List.of(value))));
    sink.finish();

    assertThat(out.size()).isLessThan(value.length / 10);
    assertThat(new StoredFile(out.toByteArray()).column(Primitive.BINARY))
        .containsExactly((Object) value);
  }

  @Test
  void aWritersZoneWithAnImpossibleOffset() {
    ReferenceWriter writer = new ReferenceWriter("optional int64 c (TIMESTAMP(MICROS,true));");
    writer.footer.put("org.apache.spark.version", "2.4.0");
    writer.footer.put("org.apache.spark.timeZone", "GMT+23:00");

    writer
        .writeColumn(-9_000_000_000_000_000L)
        .assertRefused(
            struct("c", Primitive.TIMESTAMP), ErrorCode.UNSUPPORTED_FEATURE, "GMT+23:00");
  }

  private static StoredFile claimingAPageOf(int size) throws IOException {
    return onePage("required int64 c;", CompressionCodec.ZSTD, 1, size, new byte[4096]);
  }

  /** A file of one row, whose footer agrees with whatever its page claims. */
  private static StoredFile onePage(
      String column, CompressionCodec codec, int entries, int size, byte[] body)
      throws IOException {
    StoredFile model =
        new ReferenceWriter(column).writeColumn(column.startsWith("repeated") ? List.of(1) : 1);
    ByteArrayOutputStream out = new ByteArrayOutputStream();
    out.write(model.bytes, 0, 4);
    Util.writePageHeader(
        new PageHeader(PageType.DATA_PAGE, size, body.length)
            .setData_page_header(
                new DataPageHeader(entries, Encoding.PLAIN, Encoding.RLE, Encoding.RLE)),
        out);
    out.write(body);
    int stored = out.size() - 4;
    out.write(model.bytes, model.footerStart(), model.bytes.length - model.footerStart());
    return new StoredFile(out.toByteArray())
        .withFooter(
            footer ->
                footer
                    .getRow_groups()
                    .get(0)
                    .getColumns()
                    .get(0)
                    .getMeta_data()
                    .setCodec(codec)
                    .setNum_values(entries)
                    .setData_page_offset(4)
                    .setTotal_compressed_size(stored)
                    .setTotal_uncompressed_size(size));
  }
}
