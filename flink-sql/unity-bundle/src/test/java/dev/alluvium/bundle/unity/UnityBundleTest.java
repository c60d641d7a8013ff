package dev.alluvium.bundle.unity;

import static org.assertj.core.api.Assertions.assertThat;

import dev.alluvium.bundle.testkit.BundleContract;
import dev.alluvium.standin.UnityStandIn;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class UnityBundleTest extends BundleContract {
  @Test
  void createsAndAltersAManagedTable(@TempDir Path directory) throws Exception {
    try (UnityStandIn unity = new UnityStandIn(directory.toUri().toString())) {
      runAlone(ManageTable.class, unity.endpoint().toString(), UnityStandIn.TOKEN);

      assertThat(unity.show("default", "t").properties()).containsEntry("team", "sales");
    }
  }
}
