package dev.alluvium.e2e.stores;

import static dev.alluvium.servers.Azurite.HOST;
import static dev.alluvium.servers.Azurite.KEY;
import static java.time.temporal.ChronoUnit.HOURS;
import static org.assertj.core.api.Assertions.assertThat;

import dev.alluvium.engine.DefaultEngine;
import dev.alluvium.engine.StorageCredentials;
import dev.alluvium.kernel.engine.Engine;
import dev.alluvium.kernel.engine.FileInfo;
import dev.alluvium.kernel.engine.Location;
import dev.alluvium.kernel.errors.ErrorCode;
import dev.alluvium.servers.Azurite;
import dev.alluvium.servers.EntraStandIn;
import dev.alluvium.servers.Request;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Path;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicReference;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What Azurite lacks, such as a hierarchical namespace, the proxy answers in its place. */
@Tag("services")
class AzureTest extends ObjectStoreSuite {
  private static final String OAUTH = "fs.azure.account.oauth2.client.";

  @Override
  URI server() {
    return Azurite.shared().endpoint();
  }

  @Override
  String newBucket() {
    return Azurite.shared().newContainer();
  }

  @Override
  Map<String, String> optionsFor(URI endpoint) {
    return Map.of("azure.endpoint", endpoint + "/" + Azurite.ACCOUNT, "azure.account-key", KEY);
  }

  @Override
  String retriesKey() {
    return "azure.max-retries";
  }

  @Override
  void ignoreConditions() {
    proxy.stripHeader("If-None-Match");
  }

  /** Unlike the account's key, a token does not sign the headers. */
  @Override
  Engine newEngine() {
    return DefaultEngine.create(signedBy("azure.sas-token", sas("rwdlc")));
  }

  @Test
  void aListingStartsAtTheName() throws IOException {
    Location log = logOf("1.json", "2.json", "3.json");
    int before = proxy.requests().size();

    assertThat(namesAfter(log, "2")).containsExactly("2.json", "3.json");
    assertThat(namesAfter(log, "4")).isEmpty();
    assertThat(requestsSince(before)).hasSize(2).allMatch(AzureTest::startsAtAName);
  }

  @Test
  void aServiceThatMisreadsTheNameHidesNoFile() throws IOException {
    Location log = logOf("1.json", "2.json");
    proxy.refuse(AzureTest::startsAtAName, 200, listing("", blob("log/_last_checkpoint", "")));

    assertThat(namesAfter(log, "2")).containsExactly("2.json");
  }

  @Test
  void oneLakeIsNeverAskedToStartAtAName() throws IOException {
    String workspace = logOf("1.json", "2.json").authority().replace("@" + HOST, "");
    Location log = Location.of("abfss://" + workspace + "@onelake.dfs.fabric.microsoft.com/log");

    try (Engine engine = DefaultEngine.create(signedBy("azure.sas-token", sas("rl")))) {
      assertThat(engine.storage().listAfter(log, "2").toList()).hasSize(1);
    }
    assertThat(proxy.requests()).noneMatch(AzureTest::startsAtAName);
  }

  @Test
  void aWalkFollowsPagesAndLeavesOutDirectories() throws IOException {
    String folder = "<hdi_isfolder>true</hdi_isfolder>";
    proxy.refuse(r -> r.target().contains("marker=two"), 200, listing("three"));
    proxy.refuse(r -> r.target().contains("marker=three"), 200, listing("", blob("t/d-e", "")));
    proxy.refuse(r -> true, 200, listing("two", blob("t/d", folder), blob("t/d/a", "")));

    assertThat(store.walk(root().child("t")).toList())
        .extracting(FileInfo::location)
        .containsExactly(root().child("t/d/a"), root().child("t/d-e"));
    assertThat(proxy.requests()).allMatch(r -> r.target().contains("include=metadata"));
  }

  @Test
  void whereBatchesAreRefusedFilesGoOneByOne() throws IOException {
    Location log = logOf("a", "b", "c");
    proxy.refuse(request -> request.target().contains("comp=batch"), 403, "<Error/>");

    store.delete(List.of(log.child("a"), log.child("b")));
    store.delete(List.of(log.child("c"), log.child("missing")));

    assertThat(proxy.refused()).isOne();
    assertThat(namesAfter(log, "")).isEmpty();
  }

  @Test
  void hadoopsKeysPickTheAccountsOwnCredentials() throws IOException {
    Location log = logOf("a");
    String container = log.authority().replace("@" + HOST, "");
    String blobHost = HOST.replace("dfs", "blob");
    Location wasb = new Location("wasbs", container + "@" + blobHost, "/log/a");
    for (Map<String, String> keys :
        List.of(
            signedBy("fs.azure.account.key." + HOST, KEY, "fs.azure.account.key", "d3Jvbmc="),
            signedBy("fs.azure.sas." + container + "." + blobHost, "?" + sas("r")),
            signedBy(
                "fs.azure.account.auth.type",
                "SAS",
                "fs.azure.sas.fixed.token",
                sas("r"),
                "azure.account-key",
                "d3Jvbmc="))) {
      try (Engine engine = DefaultEngine.create(keys)) {
        assertThat(engine.storage().find(wasb)).isPresent();
      }
    }
  }

  @Test
  void vendedTokensAreRenewed() throws IOException {
    AtomicReference<String> token = new AtomicReference<>(sas("rl"));
    Location file = root().child("file");
    try (Engine engine =
        DefaultEngine.create(
            options,
            container ->
                Optional.of(
                    new StorageCredentials(
                        Map.of("azure.sas-token", token.get()), Instant.now())))) {
      assertOneLine(() -> engine.storage().putIfAbsent(file, text("")))
          .hasMessageContaining("refuses the catalog's SAS token");
      token.set(sas("rwdlc"));

      assertThat(engine.storage().putIfAbsent(file, text(""))).isTrue();
      assertThat(engine.storage().putIfAbsent(file, text(""))).isFalse();
      engine.storage().delete(List.of(file, root().child("missing")));
    }
    assertThat(store.find(file)).isEmpty();
  }

  @Test
  void aClientSecretGetsTokensAndRenewsThem(@TempDir Path folder) throws Exception {
    proxy.refuse(request -> true, 200, listing(""));
    try (EntraStandIn entra = new EntraStandIn(folder)) {
      Map<String, String> keys =
          signedBy(
              OAUTH + "endpoint",
              entra.authorityHost() + "/tenant/oauth2/token",
              OAUTH + "id." + HOST,
              "client",
              OAUTH + "secret",
              EntraStandIn.SECRET);
      try (Engine engine = DefaultEngine.create(keys)) {
        for (int lifetime : new int[] {60, 3600, 3600}) {
          entra.lifetime(lifetime);
          assertThat(engine.storage().walk(root()).toList()).isEmpty();
        }
      }
      assertThat(proxy.requests())
          .extracting(request -> request.header("Authorization"))
          .containsExactly("Bearer token-1", "Bearer token-2", "Bearer token-2");

      keys.put(OAUTH + "secret", "s3cret");
      assertRefused(keys, "s3cret", "with the client secret (AADSTS7000215)");
      try (Engine engine = DefaultEngine.create(keys)) {
        assertCode(ErrorCode.ACCESS_DENIED, () -> engine.storage().walk(root()));
      }
    }
  }

  @Test
  void wrongCredentialsGetOneLine() {
    String expired = Azurite.sasToken("rl", Instant.now().minus(1, HOURS));

    assertRefused(signedBy("azure.account-key", "d3Jvbmc="), "d3Jvbmc", "refuses the account key");
    assertRefused(signedBy("azure.account-key", "s3cret!"), "s3cret", "in Base64");
    assertRefused(signedBy("azure.sas-token", expired), "sig=", "refuses the SAS token");
    assertRefused(signedBy("azure.client-secret", "s3cret"), "s3cret", "'azure.client-id'");
  }

  private Location logOf(String... names) throws IOException {
    for (String name : names) {
      store.replace(root().child("log/" + name), text(name));
    }
    return root().child("log");
  }

  private List<String> namesAfter(Location directory, String name) throws IOException {
    return store.listAfter(directory, name).map(file -> file.location().name()).toList();
  }

  private Map<String, String> signedBy(String... pairs) {
    Map<String, String> keys = new HashMap<>(options);
    keys.remove("azure.account-key");
    for (int i = 0; i < pairs.length; i += 2) {
      keys.put(pairs[i], pairs[i + 1]);
    }
    return keys;
  }

  private static boolean startsAtAName(Request request) {
    return request.target().contains("startFrom=");
  }

  private static String sas(String permissions) {
    return Azurite.sasToken(permissions, Instant.now().plus(1, HOURS));
  }

  private static String listing(String next, String... blobs) {
    return "<EnumerationResults><Blobs>%s</Blobs><NextMarker>%s</NextMarker></EnumerationResults>"
        .formatted(String.join("", blobs), next);
  }

  private static String blob(String name, String metadata) {
    return """
        <Blob><Name>%s</Name><Properties><Last-Modified>Thu, 01 Jan 2026 00:00:00 GMT\
        </Last-Modified><Content-Length>0</Content-Length></Properties><Metadata>%s</Metadata></Blob>"""
        .formatted(name, metadata);
  }
}
