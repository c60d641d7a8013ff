package dev.alluvium.parquet.read;

import dev.alluvium.kernel.types.StructType;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import org.apache.parquet.bytes.HeapByteBufferAllocator;
import org.apache.parquet.column.ColumnDescriptor;
import org.apache.parquet.column.ParquetProperties.WriterVersion;
import org.apache.parquet.column.values.ValuesWriter;
import org.apache.parquet.column.values.deltalengthbytearray.DeltaLengthByteArrayValuesWriter;
import org.apache.parquet.column.values.factory.DefaultValuesWriterFactory;
import org.apache.parquet.hadoop.metadata.CompressionCodecName;
import org.apache.parquet.schema.PrimitiveType.PrimitiveTypeName;

/** Random rows of a random schema, which parquet-java wrote with random settings. */
record RandomFile(StructType schema, List<List<?>> rows, StoredFile file) {
  private static final List<CompressionCodecName> CODECS =
      List.of(
          CompressionCodecName.UNCOMPRESSED,
          CompressionCodecName.SNAPPY,
          CompressionCodecName.GZIP,
          CompressionCodecName.ZSTD,
          CompressionCodecName.LZ4,
          CompressionCodecName.LZ4_RAW);

  static RandomFile of(Random random, int depth, int rowCount, boolean checksums) {
    RandomColumn root = RandomColumn.struct(random, 2 + random.nextInt(5), depth);
    String group = root.declaration();
    ReferenceWriter writer =
        new ReferenceWriter(group.substring(group.indexOf('{') + 1, group.length() - 1));
    writer.codec = CODECS.get(random.nextInt(CODECS.size()));
    writer.rowsPerGroup = 1 + rowCount / (1 + random.nextInt(3));
    writer.rowsPerPage(1 + rowCount / (2 + random.nextInt(20)));
    writer
        .settings
        .withWriterVersion(
            random.nextBoolean() ? WriterVersion.PARQUET_1_0 : WriterVersion.PARQUET_2_0)
        .withDictionaryEncoding(random.nextBoolean())
        .withDictionaryPageSize(random.nextBoolean() ? 400 : 1 << 20)
        .withPageSize(random.nextBoolean() ? 64 + rowCount : 1 << 20)
        .withExtendedByteStreamSplitEncoding(random.nextInt(3) == 0)
        .withColumnIndexTruncateLength(1 + random.nextInt(20))
        .withStatisticsTruncateLength(1 + random.nextInt(20))
        .withPageWriteChecksumEnabled(checksums);
    if (random.nextInt(4) == 0) {
      writer.settings.withValuesWriterFactory(new DeltaLengths());
    }
    List<List<?>> rows = new ArrayList<>();
    for (int i = 0; i < rowCount; i++) {
      rows.add((List<?>) root.values().apply(random));
    }
    StoredFile file =
        writer.write(rows.stream().map(r -> (List<?>) root.toStored().apply(r)).toList());
    return new RandomFile((StructType) root.type(), rows, file);
  }

  Map<Long, Object> expectedFrom(long firstRow) {
    Map<Long, Object> expected = new LinkedHashMap<>();
    for (long i = firstRow; i < rows.size(); i++) {
      expected.put(i, StoredFile.comparable(rows.get((int) i)));
    }
    return expected;
  }

  /** No setting makes parquet-java choose DELTA_LENGTH_BYTE_ARRAY. */
  private static final class DeltaLengths extends DefaultValuesWriterFactory {
    @Override
    public ValuesWriter newValuesWriter(ColumnDescriptor column) {
      return column.getPrimitiveType().getPrimitiveTypeName() == PrimitiveTypeName.BINARY
          ? new DeltaLengthByteArrayValuesWriter(64, 1 << 20, HeapByteBufferAllocator.getInstance())
          : super.newValuesWriter(column);
    }
  }
}
