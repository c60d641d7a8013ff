package dev.alluvium.sql.internal.options;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.time.Duration;
import java.time.Instant;
import java.util.function.Function;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class ParsersTest {
  private enum Changes {
    FAIL,
    SKIP_DELETES
  }

  @ParameterizedTest
  @CsvSource({
    "2026-03-01, 2026-03-01T00:00:00Z",
    "2026-03-01 12:30, 2026-03-01T12:30:00Z",
    "2026-03-01 12:30:05, 2026-03-01T12:30:05Z",
    "2026-03-01t12:30:05.25z, 2026-03-01T12:30:05.250Z",
    "2026-03-01 12:30:05.123456, 2026-03-01T12:30:05.123456Z",
    "2026-03-01T12:30:05+01:30, 2026-03-01T11:00:05Z",
    "2026-03-01 12:30:05 -0800, 2026-03-01T20:30:05Z",
    "2026-03-01 12:30:05+02, 2026-03-01T10:30:05Z",
    "2026-03-01 12:30:05 UTC, 2026-03-01T12:30:05Z",
    "2026-03-01 12:30:05 Europe/Berlin, 2026-03-01T11:30:05Z"
  })
  void readsTimes(String typed, Instant time) {
    assertThat(Parsers.time(typed)).isEqualTo(time);
  }

  @ParameterizedTest
  @ValueSource(strings = {"", "yesterday", "2026-02-30", "01/03/2026", "2026-03-01 25:00", "17"})
  void refusesOtherTimes(String typed) {
    assertThatThrownBy(() -> Parsers.time(typed)).hasMessageStartingWith("Give a time");
  }

  @ParameterizedTest
  @CsvSource({
    "500, PT0.5S",
    "500ms, PT0.5S",
    "2 s, PT2S",
    "1 MIN, PT1M",
    "3 hours, PT3H",
    "PT5S, PT5S"
  })
  void readsDurations(String typed, Duration duration) {
    assertThat(Parsers.duration(typed)).isEqualTo(duration);
  }

  @ParameterizedTest
  @CsvSource({"100, 100", "1k, 1024", "128 mb, 134217728", "2MiB, 2097152", "1.5 GB, 1610612736"})
  void readsSizes(String typed, long bytes) {
    assertThat(Parsers.bytes(typed)).isEqualTo(bytes);
  }

  @ParameterizedTest
  @ValueSource(strings = {"", "0", "-1 mb", "12 parsecs", "mb", "99999999999 tb"})
  void refusesOtherSizes(String typed) {
    assertThatThrownBy(() -> Parsers.bytes(typed)).hasMessageStartingWith("Give a size");
  }

  @Test
  void keepsNumbersInRange() {
    assertThat(Parsers.nonNegative(" 0 ")).isZero();
    assertThatThrownBy(() -> Parsers.nonNegative("-1")).hasMessageContaining("from 0");
    assertThatThrownBy(() -> Parsers.positive("1.5")).hasMessageContaining("whole number");
    assertThatThrownBy(() -> Parsers.positiveInt("4294967297")).hasMessageContaining("2147483647");
  }

  @Test
  void choicesIgnoreCaseAndSuggestTheNearest() {
    Function<String, Changes> parser = Parsers.choice(Changes.class);
    assertThat(parser.apply("Skip-Deletes")).isEqualTo(Changes.SKIP_DELETES);
    assertThat(parser.apply("SKIP_DELETES")).isEqualTo(Changes.SKIP_DELETES);
    assertThatThrownBy(() -> parser.apply("skip-delete"))
        .hasMessage("Did you mean 'skip-deletes'? Give one of: fail, skip-deletes.");
  }
}
