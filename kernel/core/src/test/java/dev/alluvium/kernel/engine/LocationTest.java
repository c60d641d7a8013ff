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

  @ParameterizedTest
  @CsvSource({
    "C:\\data\\my table\\, '', /C:/data/my table",
    "c:/data/100%25, '', /C:/data/100%25",
    "C:\\data/.\\old\\..\\\\t, '', /C:/data/t",
    "C:\\, '', /C:",
    "C:\\..\\t, '', /C:/t",
    "\\\\?\\C:\\data\\t, '', /C:/data/t",
    "file:/c:/data/my%20table, '', /C:/data/my table",
    "file:///C%3A/data/t, '', /C:/data/t",
    "file:///C:\\data\\100%25, '', /C:/data/100%25",
    "file://C:\\data\\a@b, '', /C:/data/a@b",
    "file://C:/data/my%20table, '', /C:/data/my table",
    "file:C:\\data\\t, '', /C:/data/t",
    "file://localhost/C:/data/t, '', /C:/data/t",
    "\\\\NAS\\lake\\my table\\, nas, /lake/my table",
    "\\\\nas\\c$\\..\\t, nas, /c$/t",
    "\\\\?\\UNC\\nas\\lake\\t, nas, /lake/t",
    "\\\\localhost\\lake\\t, 127.0.0.1, /lake/t",
    "file://NAS/lake/my%20table, nas, /lake/my table"
  })
  void windowsPathsAreUnderstoodOnEverySystem(String typed, String host, String path) {
    for (boolean onWindows : new boolean[] {false, true}) {
      Location location = Location.parse(typed, onWindows);

      assertThat(location)
          .extracting(Location::scheme, Location::authority, Location::path)
          .containsExactly("file", host, path);
      assertThat(Location.parse(location.toUri(), onWindows)).isEqualTo(location);
      assertThat(Location.of("file:/").resolve(location.toUri())).isEqualTo(location);
    }
  }

  @Test
  void fourSlashesAreAShareOnlyOnWindows() {
    assertThat(Location.parse("file:////nas/lake/t", true)).hasToString("file://nas/lake/t");
    assertThat(Location.parse("file://///nas/lake/t", true)).hasToString("file://nas/lake/t");
    assertThat(Location.parse("file:////data/t", false).authority()).isEmpty();
  }

  @ParameterizedTest
  @CsvSource({
    "C:\\t, p=a%20b/f, C:/t/p=a b/f",
    "C:\\t, p=1%5Cf, C:/t/p=1/f",
    "C:\\t, file:/c:/t/f, C:/t/f",
    "C:\\t, file:///D:/other/f%20g, D:/other/f g",
    "C:\\t, D:/other/f, D:/other/f",
    "C:\\t, d:%5Cother%5Cf, D:/other/f",
    "C:\\t, /D:/other/f, D:/other/f",
    "C:\\t, /other/f, C:/other/f",
    "C:\\t, //nas/lake/f, file://nas/lake/f",
    "C:\\t, \\\\nas\\lake\\f, file://nas/lake/f",
    "C:\\t, file:////nas/lake/f, file://nas/lake/f",
    "C:\\t, s3://lake/c:/f, s3://lake/c:/f",
    "\\\\nas\\lake\\t, f, file://nas/lake/t/f",
    "\\\\nas\\lake\\t, /lake/other/f, file://nas/lake/other/f",
    "\\\\nas\\lake\\t, /C:/f, C:/f",
    "/data/t, a%5Cb, /data/t/a\\b",
    "s3://lake/t, c:/f, s3://lake/t/c:/f"
  })
  void windowsPathsOfTheLogFollowTheTable(String table, String inLog, String shown) {
    assertThat(Location.of(table).resolve(inLog)).hasToString(shown);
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
