package dev.alluvium.bundle.azure;

import static org.assertj.core.api.Assertions.assertThat;

import dev.alluvium.bundle.testkit.BundleContract;
import dev.alluvium.servers.Azurite;
import dev.alluvium.servers.EntraStandIn;
import dev.alluvium.servers.FaultyProxy;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class AzureBundleTest extends BundleContract {
  /** The SDK reads its version from these. */
  @Override
  protected List<String> unrelocatedResources() {
    return List.of("azure-[a-z-]+\\.properties");
  }

  @Test
  @Tag("services")
  void worksBesideTheFlinkBundleAlone(@TempDir Path folder) throws Exception {
    Azurite azurite = Azurite.shared();
    try (EntraStandIn entra = new EntraStandIn(folder);
        FaultyProxy anyToken = FaultyProxy.to(azurite.endpoint())) {
      anyToken.refuse(request -> true, 200, "<EnumerationResults><Blobs/></EnumerationResults>");

      runAlone(
          UseAzure.class,
          azurite.newContainer(),
          azurite.endpoint() + "/" + Azurite.ACCOUNT,
          Azurite.KEY,
          anyToken.endpoint() + "/" + Azurite.ACCOUNT,
          entra.authorityHost(),
          EntraStandIn.SECRET);

      assertThat(anyToken.requests())
          .extracting(request -> request.header("Authorization"))
          .containsExactly("Bearer token-1");
    }
  }
}
