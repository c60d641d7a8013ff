package dev.alluvium.bundle;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.jar.JarEntry;
import java.util.jar.JarFile;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class BundleTest {
  private static final Path BUNDLE = Path.of(System.getProperty("alluvium.bundle"));

  @Test
  void holdsOnlyOurPackagesAndTheirPapers() throws IOException {
    assertThat(entries())
        .filteredOn(name -> !name.matches("dev/alluvium/.*\\.class|META-INF/services/dev\\..*"))
        .containsExactlyInAnyOrder(
            "META-INF/MANIFEST.MF",
            "META-INF/LICENSE",
            "META-INF/NOTICE",
            "META-INF/FastDoubleParser-LICENSE",
            "META-INF/FastDoubleParser-ThirdParty-LICENSE",
            "META-INF/Schubfach-LICENSE",
            "META-INF/services/org.apache.flink.table.factories.Factory");
    assertThat(Files.size(BUNDLE)).isLessThan(5 << 20);
  }

  @Test
  void noticeNamesEveryLibraryInside() throws IOException {
    String notice;
    try (JarFile jar = new JarFile(BUNDLE.toFile())) {
      notice =
          new String(jar.getInputStream(jar.getEntry("META-INF/NOTICE")).readAllBytes(), UTF_8);
    }
    assertThat(entries().stream().filter(name -> name.startsWith("dev/alluvium/shaded/")))
        .isNotEmpty()
        .allSatisfy(name -> assertThat(notice).containsIgnoringCase(name.split("/", -1)[3]));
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

  private static List<String> entries() throws IOException {
    try (JarFile jar = new JarFile(BUNDLE.toFile())) {
      return jar.stream().filter(entry -> !entry.isDirectory()).map(JarEntry::getName).toList();
    }
  }
}
