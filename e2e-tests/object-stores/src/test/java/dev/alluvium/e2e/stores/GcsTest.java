package dev.alluvium.e2e.stores;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.alluvium.engine.DefaultEngine;
import dev.alluvium.engine.StorageCredentials;
import dev.alluvium.kernel.engine.Engine;
import dev.alluvium.kernel.engine.FileInfo;
import dev.alluvium.kernel.engine.Location;
import dev.alluvium.kernel.errors.ErrorCode;
import dev.alluvium.servers.GcsStandIn;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class GcsTest extends ObjectStoreSuite {
  @AutoClose private final GcsStandIn gcs = new GcsStandIn();

  @Override
  URI server() {
    return gcs.endpoint();
  }

  @Override
  String newBucket() {
    return gcs.newBucket();
  }

  @Override
  Map<String, String> optionsFor(URI endpoint) {
    return Map.of("gcs.endpoint", endpoint.toString(), "gcs.access-token", gcs.newToken());
  }

  @Override
  String retriesKey() {
    return "gcs.max-retries";
  }

  @Override
  void ignoreConditions() {
    gcs.ignorePreconditions();
  }

  @Test
  void aListingStartsAtTheNameAndFollowsPages() throws IOException {
    List<Location> files = IntStream.range(10, 80).mapToObj(i -> root().child("log/" + i)).toList();
    for (Location file : files) {
      store.replace(file, text(""));
    }
    int before = proxy.requests().size();

    assertThat(store.listAfter(root().child("log"), "49").toList())
        .extracting(FileInfo::location)
        .isEqualTo(files.subList(40, 70));
    assertThat(requestsSince(before)).hasSize(2);
    assertThat(store.walk(root()).toList()).hasSize(70);
  }

  @Test
  void aFoldersPlaceholderIsNoFile() throws IOException {
    proxy.refuse(
        request -> true,
        200,
        """
        {"items":[{"name":"t/","size":"0","updated":"2026-01-01T00:00:00.000Z"},
                  {"name":"t/a","size":"3","updated":"2026-01-01T00:00:00.007Z"}]}""");

    assertThat(store.walk(root().child("t")).toList())
        .containsExactly(new FileInfo(root().child("t/a"), 3, 1_767_225_600_007L));
  }

  @Test
  void aChunkThatWasKeptInPartIsSentAgain() throws IOException {
    byte[] bytes = random(PART + (1 << 20));

    store.replace(
        root().child("large"),
        out -> {
          gcs.cutChunks(1);
          out.write(bytes);
          gcs.cutChunks(1);
        });

    assertThat(proxy.requests()).filteredOn(r -> r.method().equals("PUT")).hasSize(4);
    assertHolds(root().child("large"), bytes);
  }

  @Test
  void failingContentCancelsItsSession() {
    assertThatThrownBy(
            () ->
                store.replace(
                    root().child("large"),
                    out -> {
                      out.write(new byte[PART + 1]);
                      assertThat(gcs.openUploads()).isOne();
                      throw new IOException("the content fails");
                    }))
        .hasMessage("the content fails");

    assertThat(gcs.openUploads()).isZero();
  }

  @Test
  void aServiceAccountRenewsItsToken(@TempDir Path folder) throws Exception {
    Path key = Files.writeString(folder.resolve("key.json"), gcs.serviceAccountKey());
    Map<String, String> hadoops =
        Map.of(
            "fs.gs.storage.root.url",
            proxy.endpoint() + "/",
            "fs.gs.auth.type",
            "SERVICE_ACCOUNT_JSON_KEYFILE",
            "fs.gs.auth.service.account.json.keyfile",
            key.toString());
    Location file = root().child("file");
    try (Engine engine = DefaultEngine.create(hadoops)) {
      gcs.tokenLifetime(1);
      engine.storage().replace(file, text(""));
      gcs.revokeTokens();
      gcs.tokenLifetime(3600);

      assertThat(engine.storage().find(file)).isPresent();
      assertThat(engine.storage().find(file)).isPresent();
    }

    assertThat(proxy.requests().stream().map(r -> r.header("Authorization")).distinct()).hasSize(2);
  }

  @Test
  void vendedTokensAreRenewed() throws IOException {
    try (Engine engine =
        DefaultEngine.create(
            options,
            bucket ->
                Optional.of(
                    new StorageCredentials(
                        Map.of("gcs.access-token", gcs.newToken()), Instant.now())))) {
      engine.storage().replace(root().child("file"), text(""));
      gcs.revokeTokens();

      assertThat(engine.storage().find(root().child("file"))).isPresent();
    }
  }

  @Test
  void wrongCredentialsGetOneLine() throws Exception {
    assertRefused(signedBy("gcs.access-token", "s3cret"), "s3cret", "refuses the access token");
    assertRefused(signedBy("gcs.access-token", "s3cret\nx"), "s3cret", "without spaces");
    assertRefused(signedBy("gcs.credentials-json", "{\"s3cret"), "s3cret", "must be the JSON");
    assertRefused(signedBy("gcs.credentials-file", "{s3cret}"), "s3cret", "can be read");
    gcs.tokenLifetime(0);
    assertRefused(
        signedBy("gcs.credentials-json", gcs.serviceAccountKey()), "PRIVATE", "(invalid_grant)");
    try (Engine engine =
        DefaultEngine.create(signedBy("gcs.credentials-json", gcs.serviceAccountKey()))) {
      assertCode(ErrorCode.ACCESS_DENIED, () -> engine.storage().walk(root()));
    }
  }

  private Map<String, String> signedBy(String key, String value) {
    return Map.of("gcs.endpoint", proxy.endpoint().toString(), key, value);
  }
}
