package dev.alluvium.servers;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.URI;
import java.net.URLEncoder;
import java.security.GeneralSecurityException;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import javax.crypto.Mac;
import javax.crypto.spec.SecretKeySpec;
import org.jspecify.annotations.Nullable;

/** Microsoft's emulator of the Blob API. It checks signatures, and has a flat namespace. */
public final class Azurite {
  public static final String ACCOUNT = "lake";
  public static final String HOST = ACCOUNT + ".dfs.core.windows.net";
  public static final String KEY =
      Base64.getEncoder().encodeToString("the key of the test account".getBytes(UTF_8));

  private static @Nullable Azurite shared;

  private final AtomicInteger containers = new AtomicInteger();
  private final ServerProcess server =
      ServerProcess.start(
          (port, folder) ->
              List.of(
                  ServerProcess.program("azurite/node_modules/.bin/azurite-blob"),
                  "--disableTelemetry",
                  "--silent",
                  "--inMemoryPersistence",
                  "--blobHost=" + ServerProcess.LOOPBACK,
                  "--blobPort=" + port),
          Map.of("AZURITE_ACCOUNTS", ACCOUNT + ":" + KEY),
          "/");

  private Azurite() {}

  /** The one server of this JVM, which ends with it. */
  public static synchronized Azurite shared() {
    if (shared == null) {
      LoopbackOnly.install();
      shared = new Azurite();
    }
    return shared;
  }

  /** The account's Blob service is at {@code /ACCOUNT} below this address. */
  public URI endpoint() {
    return server.endpoint();
  }

  /** Makes an empty container, and returns its {@code abfss} address. */
  public String newContainer() {
    String name = "container-" + containers.incrementAndGet();
    String sas = sasToken("rwdlc", Instant.now().plus(1, ChronoUnit.HOURS));
    try {
      int status = server.send("PUT", "/" + ACCOUNT + "/" + name + "?restype=container&" + sas);
      if (status != 201) {
        throw new IOException("Creating a container ended with status " + status);
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return "abfss://" + name + "@" + HOST;
  }

  /** A token for the whole account, with some of the permissions {@code rwdlc} in that order. */
  public static String sasToken(String permissions, Instant expiry) {
    String version = "2021-08-06";
    String end = expiry.truncatedTo(ChronoUnit.SECONDS).toString();
    String signed =
        String.join("\n", ACCOUNT, permissions, "b", "sco", "", end, "", "", version, "", "");
    try {
      Mac mac = Mac.getInstance("HmacSHA256");
      mac.init(new SecretKeySpec(Base64.getDecoder().decode(KEY), "HmacSHA256"));
      String signature = Base64.getEncoder().encodeToString(mac.doFinal(signed.getBytes(UTF_8)));
      return "sv=%s&ss=b&srt=sco&sp=%s&se=%s&sig=%s"
          .formatted(
              version,
              permissions,
              URLEncoder.encode(end, UTF_8),
              URLEncoder.encode(signature, UTF_8));
    } catch (GeneralSecurityException e) {
      throw new IllegalStateException(e);
    }
  }
}
