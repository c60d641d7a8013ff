package dev.alluvium.parquet.read;

import static org.assertj.core.api.Assertions.assertThat;

import com.github.luben.zstd.ZstdOutputStream;
import dev.alluvium.kernel.types.Primitive;
import java.util.Arrays;
import java.util.Random;
import org.apache.parquet.format.CompressionCodec;
import org.apache.parquet.hadoop.metadata.CompressionCodecName;
import org.junit.jupiter.api.Test;

/** Forms of the codecs that {@link RandomFilesTest} does not meet. */
class CodecsTest {
  private final ReferenceWriter writer = new ReferenceWriter("required binary c;");

  @Test
  void lz4MayBeABareBlock() {
    String text = "again and ".repeat(50);
    writer.codec = CompressionCodecName.LZ4_RAW;
    StoredFile file =
        writer
            .writeColumn(text)
            .withFooter(
                f ->
                    f.getRow_groups()
                        .get(0)
                        .getColumns()
                        .get(0)
                        .getMeta_data()
                        .setCodec(CompressionCodec.LZ4));

    assertThat(file.column(Primitive.STRING)).containsExactly(text);
  }

  @Test
  void zstdMayLookFurtherBackThanEightMegabytes() {
    byte[] value = new byte[9 << 20];
    byte[] noise = new byte[100_000];
    new Random(1).nextBytes(noise);
    System.arraycopy(noise, 0, value, 0, noise.length);
    System.arraycopy(noise, 0, value, value.length - noise.length, noise.length);
    writer.settings.withDictionaryEncoding(false).withStatisticsTruncateLength(16);
    writer.codec = CompressionCodecName.ZSTD;
    writer.compressing = out -> new ZstdOutputStream(out).setLong(24);
    StoredFile file = writer.writeColumn(new Object[] {value});

    assertThat(file.bytes.length).isLessThan(2 * noise.length);
    assertThat(Arrays.mismatch((byte[]) file.column(Primitive.BINARY).get(0), value)).isEqualTo(-1);
  }
}
