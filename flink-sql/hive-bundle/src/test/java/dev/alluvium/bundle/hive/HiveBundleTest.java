package dev.alluvium.bundle.hive;

import dev.alluvium.bundle.testkit.BundleContract;
import dev.alluvium.servers.HiveServer;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

class HiveBundleTest extends BundleContract {
  @Test
  @Tag("services")
  void worksBesideTheFlinkBundleAlone() throws Exception {
    runAlone(UseHive.class, HiveServer.shared().address());
  }
}
