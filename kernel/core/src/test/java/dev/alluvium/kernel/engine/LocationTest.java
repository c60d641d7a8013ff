package dev.alluvium.kernel.engine;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.alluvium.kernel.errors.DeltaException;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class LocationTest {
  @ParameterizedTest
  @CsvSource({
    "/data/my table/, /data/my table",
    "/data/100%25, /data/100%25",
    "file:/data/t, /data/t",
    "file:///data/my%20table, /data/my table",
    "file:///data/my table, /data/my table",
    "FILE://localhost/data/t//, /data/t",
    "file:///C:/data/t, C:/data/t",
    "s3://lake/a%20b/, s3://lake/a%20b",
    "hdfs://node:8020/t@1, hdfs://node:8020/t@1"
  })
  void whatUsersTypeIsUnderstood(String typed, String shown) {
    Location location = Location.of(typed);

    assertThat(location).hasToString(shown);
    assertThat(location.resolve(location.toUri())).isEqualTo(location);
  }

  @Test
  void aRelativePathStartsAtTheWorkingDirectory() {
    assertThat(Location.of("./a/../b c")).hasToString(Path.of("b c").toAbsolutePath().toString());
  }

  @ParameterizedTest
  @CsvSource({
    "a+b%20c.parquet, s3://lake/t/a+b c.parquet",
    "p=a%253Ab/f, s3://lake/t/p=a%3Ab/f",
    "p=12:00/%C3%A9, s3://lake/t/p=12:00/é",
    "100%/f, s3://lake/t/100%/f",
    "/other/f, s3://lake/other/f",
    "file:/data/f%20g, /data/f g"
  })
  void pathsOfTheLogAreDecodedOnce(String inLog, String shown) {
    assertThat(Location.of("s3://lake/t").resolve(inLog)).hasToString(shown);
  }

  @Test
  void aPathWithCredentialsIsRefusedWithoutShowingThem() {
    assertThatThrownBy(() -> Location.of("s3a://key:hun/ter2@lake/t"))
        .isInstanceOf(DeltaException.class)
        .hasMessageContaining("credentials")
        .hasMessageNotContaining("ter2");
  }
}
