package dev.alluvium.servers;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpsConfigurator;
import com.sun.net.httpserver.HttpsServer;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import javax.net.ssl.HttpsURLConnection;
import javax.net.ssl.KeyManagerFactory;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLSocketFactory;
import javax.net.ssl.TrustManagerFactory;

/**
 * The token service of Microsoft Entra ID, for one client secret. It hands out {@code token-1},
 * {@code token-2} and so on. While it is open, this JVM's URL connections trust it alone.
 */
public final class EntraStandIn implements AutoCloseable {
  public static final String SECRET = "the-client-secret";

  private static final String PASSWORD = "password";

  private final SSLSocketFactory usual = HttpsURLConnection.getDefaultSSLSocketFactory();
  private final AtomicInteger tokens = new AtomicInteger();
  private final HttpsServer server;
  private volatile int lifetimeSeconds = 3600;

  /** Keeps its certificate in the folder. */
  public EntraStandIn(Path folder)
      throws IOException, GeneralSecurityException, InterruptedException {
    LoopbackOnly.install();
    SSLContext tls = selfSigned(folder.resolve("entra.p12"));
    server = HttpsServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
    server.setHttpsConfigurator(new HttpsConfigurator(tls));
    server.createContext("/", this::answer);
    server.start();
    HttpsURLConnection.setDefaultSSLSocketFactory(tls.getSocketFactory());
  }

  public String authorityHost() {
    return "https://" + ServerProcess.LOOPBACK + ":" + server.getAddress().getPort();
  }

  /** How long the tokens from now on last. */
  public void lifetime(int seconds) {
    lifetimeSeconds = seconds;
  }

  @Override
  public void close() {
    HttpsURLConnection.setDefaultSSLSocketFactory(usual);
    server.stop(0);
  }

  private void answer(HttpExchange exchange) throws IOException {
    try (exchange) {
      String form = "&" + new String(exchange.getRequestBody().readAllBytes(), UTF_8) + "&";
      boolean isRight =
          form.contains("&client_secret=" + SECRET + "&") && form.contains("storage.azure.com");
      String json =
          isRight
              ? "{\"token_type\":\"Bearer\",\"expires_in\":%s,\"access_token\":\"token-%s\"}"
                  .formatted(lifetimeSeconds, tokens.incrementAndGet())
              : "{\"error\":\"invalid_client\",\"error_description\":\"AADSTS7000215: Invalid.\"}";
      exchange.getResponseHeaders().set("Content-Type", "application/json");
      exchange.sendResponseHeaders(isRight ? 200 : 401, json.length());
      exchange.getResponseBody().write(json.getBytes(UTF_8));
    }
  }

  private static SSLContext selfSigned(Path file)
      throws IOException, GeneralSecurityException, InterruptedException {
    List<String> keytool = new ArrayList<>();
    keytool.add(Path.of(System.getProperty("java.home"), "bin", "keytool").toString());
    keytool.addAll(List.of("-genkeypair", "-keyalg", "EC", "-dname", "CN=entra"));
    keytool.addAll(List.of("-ext", "san=ip:" + ServerProcess.LOOPBACK));
    keytool.addAll(List.of("-keystore", file.toString(), "-storepass", PASSWORD));
    Process process = new ProcessBuilder(keytool).redirectErrorStream(true).start();
    String output = new String(process.getInputStream().readAllBytes(), UTF_8);
    if (process.waitFor() != 0) {
      throw new IOException("keytool failed: " + output);
    }
    KeyStore store = KeyStore.getInstance(file.toFile(), PASSWORD.toCharArray());
    KeyManagerFactory keys = KeyManagerFactory.getInstance("PKIX");
    keys.init(store, PASSWORD.toCharArray());
    TrustManagerFactory trust = TrustManagerFactory.getInstance("PKIX");
    trust.init(store);
    SSLContext tls = SSLContext.getInstance("TLS");
    tls.init(keys.getKeyManagers(), trust.getTrustManagers(), null);
    return tls;
  }
}
