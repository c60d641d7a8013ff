package dev.alluvium.parquet.read;

import io.airlift.compress.lz4.Lz4HadoopStreams;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.hadoop.conf.Configuration;
import org.apache.parquet.bytes.BytesInput;
import org.apache.parquet.bytes.HeapByteBufferAllocator;
import org.apache.parquet.column.ColumnWriteStore;
import org.apache.parquet.column.ParquetProperties;
import org.apache.parquet.compression.CompressionCodecFactory.BytesInputCompressor;
import org.apache.parquet.hadoop.CodecFactory;
import org.apache.parquet.hadoop.ColumnChunkPageWriteStore;
import org.apache.parquet.hadoop.ParquetFileWriter;
import org.apache.parquet.hadoop.metadata.CompressionCodecName;
import org.apache.parquet.io.ColumnIOFactory;
import org.apache.parquet.io.DelegatingPositionOutputStream;
import org.apache.parquet.io.OutputFile;
import org.apache.parquet.io.PositionOutputStream;
import org.apache.parquet.io.api.Binary;
import org.apache.parquet.io.api.RecordConsumer;
import org.apache.parquet.schema.GroupType;
import org.apache.parquet.schema.MessageType;
import org.apache.parquet.schema.MessageTypeParser;
import org.apache.parquet.schema.Type;

/**
 * Writes files with parquet-java. Rows follow the stored schema: a group is the list of its fields,
 * and a repeated field the list of its occurrences.
 */
final class ReferenceWriter {
  private static final CodecFactory CODECS = new CodecFactory(new Configuration(false), 1024);

  final ParquetProperties.Builder settings = ParquetProperties.builder();
  final Map<String, String> footer = new HashMap<>();
  CompressionCodecName codec = CompressionCodecName.UNCOMPRESSED;

  /** Stands in for the codec's usual compressor. */
  Compressing compressing;

  int rowsPerGroup = Integer.MAX_VALUE;

  private final MessageType schema;

  ReferenceWriter(MessageType schema) {
    this.schema = schema;
  }

  ReferenceWriter(String fields) {
    this(MessageTypeParser.parseMessageType("message m {" + fields + "}"));
  }

  ReferenceWriter rowsPerPage(int rows) {
    settings.withPageRowCountLimit(rows).withMinRowCountForPageSizeCheck(1);
    return this;
  }

  /** A list that may hold nulls. */
  static List<Object> row(Object... values) {
    return values == null ? Collections.singletonList(null) : Arrays.asList(values);
  }

  /** A file of one column. */
  StoredFile writeColumn(Object... values) {
    return write(Arrays.stream(values).map(Collections::singletonList).toList());
  }

  StoredFile write(List<? extends List<?>> rows) {
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    ParquetProperties properties = settings.build();
    try (ParquetFileWriter file =
        new ParquetFileWriter(
            into(bytes), schema, ParquetFileWriter.Mode.CREATE, 1 << 27, 0, null, properties)) {
      file.start();
      for (long start = 0; start < rows.size(); start += rowsPerGroup) {
        int end = (int) Math.min(rows.size(), start + rowsPerGroup);
        writeGroup(file, properties, rows.subList((int) start, end));
      }
      file.end(footer);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return new StoredFile(bytes.toByteArray());
  }

  private void writeGroup(
      ParquetFileWriter file, ParquetProperties properties, List<? extends List<?>> rows)
      throws IOException {
    try (ColumnChunkPageWriteStore pages =
            new ColumnChunkPageWriteStore(
                compressor(),
                schema,
                HeapByteBufferAllocator.getInstance(),
                properties.getColumnIndexTruncateLength(),
                properties.getPageWriteChecksumEnabled());
        ColumnWriteStore columns = properties.newColumnWriteStore(schema, pages, pages)) {
      RecordConsumer out = new ColumnIOFactory().getColumnIO(schema).getRecordWriter(columns);
      for (List<?> row : rows) {
        out.startMessage();
        writeFields(schema, row, out);
        out.endMessage();
      }
      out.flush();
      file.startBlock(rows.size());
      columns.flush();
      pages.flushToFileWriter(file);
      file.endBlock();
    }
  }

  private BytesInputCompressor compressor() {
    if (compressing != null) {
      return new Streamed(codec, compressing);
    }
    // Hadoop's framing, in frames small enough that most pages have several.
    return codec == CompressionCodecName.LZ4
        ? new Streamed(codec, new Lz4HadoopStreams(512)::createOutputStream)
        : CODECS.getCompressor(codec);
  }

  private static void writeFields(GroupType group, List<?> values, RecordConsumer out) {
    for (int i = 0; i < group.getFieldCount(); i++) {
      Type field = group.getType(i);
      Object value = values.get(i);
      List<?> occurrences =
          value == null
              ? List.of()
              : field.isRepetition(Type.Repetition.REPEATED) ? (List<?>) value : List.of(value);
      if (!occurrences.isEmpty()) {
        out.startField(field.getName(), i);
        occurrences.forEach(occurrence -> writeValue(field, occurrence, out));
        out.endField(field.getName(), i);
      }
    }
  }

  private static void writeValue(Type field, Object value, RecordConsumer out) {
    if (!field.isPrimitive()) {
      out.startGroup();
      writeFields(field.asGroupType(), (List<?>) value, out);
      out.endGroup();
      return;
    }
    switch (field.asPrimitiveType().getPrimitiveTypeName()) {
      case BOOLEAN -> out.addBoolean((Boolean) value);
      case INT32 -> out.addInteger(((Number) value).intValue());
      case INT64 -> out.addLong(((Number) value).longValue());
      case FLOAT -> out.addFloat((Float) value);
      case DOUBLE -> out.addDouble((Double) value);
      default ->
          out.addBinary(
              value instanceof String text
                  ? Binary.fromString(text)
                  : Binary.fromConstantByteArray((byte[]) value));
    }
  }

  static byte[] int96(long micros) {
    long day = 86_400_000_000L;
    return ByteBuffer.allocate(12)
        .order(ByteOrder.LITTLE_ENDIAN)
        .putLong(Math.floorMod(micros, day) * 1000)
        .putInt((int) (Math.floorDiv(micros, day) + 2_440_588))
        .array();
  }

  private static OutputFile into(ByteArrayOutputStream bytes) {
    return new OutputFile() {
      @Override
      public PositionOutputStream create(long blockSizeHint) {
        return new DelegatingPositionOutputStream(bytes) {
          @Override
          public long getPos() {
            return bytes.size();
          }
        };
      }

      @Override
      public PositionOutputStream createOrOverwrite(long blockSizeHint) {
        return create(blockSizeHint);
      }

      @Override
      public boolean supportsBlockSize() {
        return false;
      }

      @Override
      public long defaultBlockSize() {
        return 0;
      }
    };
  }

  interface Compressing {
    OutputStream around(OutputStream out) throws IOException;
  }

  private record Streamed(CompressionCodecName codec, Compressing compressing)
      implements BytesInputCompressor {
    @Override
    public BytesInput compress(BytesInput bytes) throws IOException {
      ByteArrayOutputStream compressed = new ByteArrayOutputStream();
      try (OutputStream out = compressing.around(compressed)) {
        bytes.writeAllTo(out);
      }
      return BytesInput.from(compressed.toByteArray());
    }

    @Override
    public CompressionCodecName getCodecName() {
      return codec;
    }

    @Override
    public void release() {}
  }
}
