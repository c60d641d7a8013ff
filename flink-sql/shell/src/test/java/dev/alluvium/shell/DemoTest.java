package dev.alluvium.shell;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.PrintStream;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class DemoTest {
  @TempDir Path dir;

  @Test
  void totalsMatchAndASecondRunAddsToTheFirst() throws Exception {
    Path folder = dir.resolve("it's new");
    assertThat(demo(folder)).contains("version 1 ", "300 orders", "The totals match.");

    String second = demo(folder);
    assertThat(second).contains("earlier demo's 300 orders", "600 orders", "The totals match.");

    String advice = second.substring(second.indexOf("SET "), second.lastIndexOf("SQL"));
    assertThat(SharedCluster.run(advice)).containsPattern("north \\| +150 \\|");
  }

  @Test
  void keepsClearOfOtherFiles() throws IOException {
    Path notes = Files.writeString(dir.resolve("notes.txt"), "mine");
    assertThat(DemoFolder.claim(dir)).isEqualTo(dir.resolve("alluvium-demo"));
    assertThat(DemoFolder.claim(dir)).isEqualTo(dir.resolve("alluvium-demo"));
    assertThatThrownBy(() -> DemoFolder.claim(notes)).hasMessageContaining("is a file");

    Files.createDirectory(dir.resolve("_delta_log"));
    assertThatThrownBy(() -> DemoFolder.claim(dir)).hasMessageContaining("did not write");
  }

  private static String demo(Path folder) throws Exception {
    ByteArrayOutputStream out = new ByteArrayOutputStream();
    new Demo(SharedCluster.get(), DemoFolder.claim(folder), new PrintStream(out, true, UTF_8))
        .run(300);
    return out.toString(UTF_8);
  }
}
