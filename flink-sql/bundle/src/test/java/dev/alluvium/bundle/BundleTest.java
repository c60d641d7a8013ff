package dev.alluvium.bundle;

import static org.assertj.core.api.Assertions.assertThat;

import dev.alluvium.bundle.testkit.BundleContract;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class BundleTest extends BundleContract {
  private static final Path BUNDLE = Path.of(System.getProperty("alluvium.bundle"));

  @Test
  void isSmall() throws IOException {
    assertThat(Files.size(BUNDLE)).isLessThan(5 << 20);
  }

  @Test
  void servesTheKernelWithoutFlink(@TempDir Path dir) throws Exception {
    runAlone(StoreFile.class, dir.toUri().toString());
    assertThat(dir.resolve("file")).hasContent("x");
  }

  @Test
  void isAllThatFlinkNeedsToWriteAndRead(@TempDir Path dir) throws Exception {
    String flink = Files.readString(BUNDLE.resolveSibling("flink.classpath"));
    assertThat(flink).doesNotContain("hadoop-client", "parquet-", "jackson-core", "alluvium-");
    String tests = BUNDLE.resolveSibling("test-classes").toString();
    Path output = dir.resolve("output");
    Process jvm =
        new ProcessBuilder(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-XX:TieredStopAtLevel=1",
                "-XX:+UseSerialGC",
                "-cp",
                String.join(File.pathSeparator, flink, BUNDLE.toString(), tests),
                RoundTrip.class.getName())
            .directory(dir.toFile())
            .redirectErrorStream(true)
            .redirectOutput(output.toFile())
            .start();
    try {
      int status = jvm.waitFor();
      assertThat(Files.readAllLines(output))
          .filteredOn(line -> !line.startsWith("SLF4J") && !line.startsWith("WARNING"))
          .containsExactlyInAnyOrderElementsOf(
              RoundTrip.CODECS.stream()
                  .map(codec -> "+I[" + codec + ", 12.30, [1, null], {k=+I[2026-03-01, v]}]")
                  .toList());
      assertThat(status).isZero();
    } finally {
      jvm.destroyForcibly();
    }
  }
}
