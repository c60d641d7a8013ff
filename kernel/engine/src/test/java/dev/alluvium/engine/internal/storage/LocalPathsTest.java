package dev.alluvium.engine.internal.storage;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.alluvium.kernel.engine.Location;
import dev.alluvium.kernel.errors.DeltaException;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class LocalPathsTest {
  @ParameterizedTest
  @CsvSource({
    "file:///c:/my%20data/t, C:\\my data\\t, Windows drive",
    "C:/, C:\\, Windows drive",
    "file://nas/lake/t, \\\\nas\\lake\\t, host 'nas'"
  })
  void drivesAndSharesExistOnlyOnWindows(String typed, String onWindows, String refusal) {
    Location location = Location.of(typed);

    assertThat(LocalPaths.spell(location, true)).isEqualTo(onWindows);
    assertThatThrownBy(() -> LocalPaths.spell(location, false))
        .isInstanceOf(DeltaException.class)
        .hasMessageContaining(refusal);
  }
}
