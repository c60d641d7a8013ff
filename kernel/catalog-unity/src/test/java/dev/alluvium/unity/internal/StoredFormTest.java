package dev.alluvium.unity.internal;

import static org.assertj.core.api.Assertions.assertThat;

import dev.alluvium.catalog.TableEntry;
import dev.alluvium.kernel.engine.Location;
import java.util.Map;
import java.util.UUID;
import org.junit.jupiter.api.Test;

/** Entries outlive releases, so their form must not change. */
class StoredFormTest {
  @Test
  void anEntryKeepsItsProperties() {
    Map<String, String> golden =
        Map.of("alluvium.entry.option.o", "p", "alluvium.entry.ownsFiles", "true");
    Location location = Location.of("s3://b/t");

    assertThat(ListedTable.propertiesOf(Map.of("o", "p"), true)).isEqualTo(golden);
    assertThat(new ListedTable(new UUID(1, 2), location, false, golden).entry())
        .isEqualTo(new TableEntry.Delta(location, true, Map.of("o", "p")));
  }
}
