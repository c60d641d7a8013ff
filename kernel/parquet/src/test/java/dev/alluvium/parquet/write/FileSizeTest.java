package dev.alluvium.parquet.write;

import static org.assertj.core.api.Assertions.assertThat;

import dev.alluvium.kernel.types.Primitive;
import dev.alluvium.kernel.types.StructField;
import dev.alluvium.kernel.types.StructType;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.parquet.example.data.Group;
import org.apache.parquet.example.data.simple.SimpleGroup;
import org.apache.parquet.hadoop.ParquetWriter;
import org.apache.parquet.hadoop.example.ExampleParquetWriter;
import org.apache.parquet.hadoop.metadata.CompressionCodecName;
import org.apache.parquet.io.LocalOutputFile;
import org.apache.parquet.schema.MessageType;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class FileSizeTest {
  private static final StructType ORDERS =
      StructType.of(
          StructField.of("order", Primitive.LONG),
          StructField.of("part", Primitive.LONG),
          StructField.of("supplier", Primitive.LONG),
          StructField.of("quantity", Primitive.LONG),
          StructField.of("status", Primitive.STRING),
          StructField.of("comment", Primitive.STRING));
  private static final String[] WORDS =
      "quick slow parcel box wait arrive late early front door back gate fragile heavy"
          .split(" ", -1);

  @Test
  void aFileIsNoLargerThanParquetHadoops(@TempDir Path folder) throws IOException {
    Random random = new Random(1);
    List<List<Object>> rows = IntStream.range(0, 100_000).mapToObj(i -> order(i, random)).toList();
    Written ours = Written.of(folder, ORDERS, rows);
    MessageType type = ours.footer().getFileMetaData().getSchema();
    Path theirs = folder.resolve("theirs.parquet");

    try (ParquetWriter<Group> writer =
        ExampleParquetWriter.builder(new LocalOutputFile(theirs))
            .withConf(new org.apache.hadoop.conf.Configuration(false))
            .withType(type)
            .withCompressionCodec(CompressionCodecName.SNAPPY)
            .build()) {
      for (List<Object> row : rows) {
        Group group = new SimpleGroup(type);
        for (int i = 0; i < row.size(); i++) {
          if (row.get(i) instanceof Long number) {
            group.add(i, number.longValue());
          } else if (row.get(i) instanceof String text) {
            group.add(i, text);
          }
        }
        writer.write(group);
      }
    }

    assertThat(ours.summary().size()).isLessThanOrEqualTo(Files.size(theirs));
  }

  private static List<Object> order(int number, Random random) {
    return Arrays.asList(
        number / 4L,
        (long) random.nextInt(200_000),
        (long) random.nextInt(10_000),
        random.nextInt(10) == 0 ? null : (Long) (long) random.nextInt(50),
        WORDS[random.nextInt(3)],
        random.ints(5, 0, WORDS.length).mapToObj(i -> WORDS[i]).collect(Collectors.joining(" ")));
  }
}
