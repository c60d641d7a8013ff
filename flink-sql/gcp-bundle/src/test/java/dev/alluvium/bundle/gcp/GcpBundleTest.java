package dev.alluvium.bundle.gcp;

import dev.alluvium.bundle.testkit.BundleContract;
import dev.alluvium.servers.GcsStandIn;
import org.junit.jupiter.api.Test;

class GcpBundleTest extends BundleContract {
  @Test
  void worksBesideTheFlinkBundleAlone() throws Exception {
    try (GcsStandIn gcs = new GcsStandIn()) {
      runAlone(UseGcs.class, gcs.newBucket(), gcs.endpoint().toString(), gcs.serviceAccountKey());
    }
  }
}
