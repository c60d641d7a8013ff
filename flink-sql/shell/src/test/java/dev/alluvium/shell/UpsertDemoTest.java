package dev.alluvium.shell;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.ByteArrayOutputStream;
import java.io.PrintStream;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class UpsertDemoTest {
  @Test
  void countsFollowTheOrdersThroughBothTables(@TempDir Path dir) throws Exception {
    ByteArrayOutputStream out = new ByteArrayOutputStream();
    new UpsertDemo(SharedCluster.get(), dir, new PrintStream(out, true, UTF_8)).run(30);

    assertThat(out.toString(UTF_8)).contains("{new=10, paid=10, shipped=10}", "The counts match.");
  }
}
