package dev.alluvium.bundle;

import static org.assertj.core.api.Assertions.assertThat;

import dev.alluvium.bundle.testkit.BundleContract;
import java.io.IOException;
import java.nio.file.Files;
import org.junit.jupiter.api.Test;

class Flink120BundleTest extends BundleContract {
  @Test
  void isSmall() throws IOException {
    assertThat(Files.size(BUNDLE)).isLessThan(5 << 20);
  }
}
