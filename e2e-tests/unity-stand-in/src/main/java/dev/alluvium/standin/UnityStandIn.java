package dev.alluvium.standin;

import com.fasterxml.jackson.databind.ObjectMapper;
import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import dev.alluvium.standin.Refusal.Kind;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.URI;
import java.nio.charset.StandardCharsets;
import java.time.Instant;
import java.util.Base64;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * A Unity server on loopback, with the catalog {@code main} and its schema {@code default}. Like
 * the real one it never looks at a table's files. Put a {@code FaultyProxy} before it for faults.
 */
public final class UnityStandIn implements AutoCloseable {
  public static final String CATALOG = "main";
  public static final String TOKEN = "dapi-secret-of-the-owner";

  /** May browse and get credentials to read, and nothing else. */
  public static final String READER_TOKEN = "dapi-secret-of-a-reader";

  public static final String CLIENT_ID = "flink";
  public static final String CLIENT_SECRET = "oauth-secret-of-flink";

  private static final String API = "/api/2.1/unity-catalog/";
  private static final String DELTA_API = API + "delta/v1/";
  private static final String OAUTH = "/oidc/v1/token";

  private final ObjectMapper json = new ObjectMapper();
  private final Catalog catalog = new Catalog();
  private final DeltaApi delta;
  private final Set<String> oauthTokens = new HashSet<>();
  private final HttpServer server;

  /** Storage credentials, by the API's keys such as {@code s3.access-key-id}. */
  public record Vended(Map<String, String> config, Instant expiry) {
    static final Vended NOTHING = new Vended(Map.of(), Instant.EPOCH);
  }

  /** Makes the credentials for a location. */
  @FunctionalInterface
  public interface Vendor {
    Vended vend(String location, boolean writes);
  }

  /** What Unity shows of a table. */
  public record Shown(List<String> columns, Map<String, String> properties, int unpublished) {}

  /** Managed tables go below the root, which is a URI. */
  public UnityStandIn(String managedRoot) {
    // Else each answer on a connection that is kept open waits for a delayed acknowledgement.
    System.setProperty("sun.net.httpserver.nodelay", "true");
    delta = new DeltaApi(catalog, managedRoot.replaceFirst("/$", ""));
    catalog.createSchema(
        json.createObjectNode().put("catalog_name", CATALOG).put("name", "default"));
    try {
      server =
          HttpServer.create(
              new InetSocketAddress(InetAddress.getByAddress(new byte[] {127, 0, 0, 1}), 0), 128);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    server.createContext(API, this::serve);
    server.createContext(OAUTH, this::signIn);
    server.start();
  }

  public URI endpoint() {
    return URI.create("http://127.0.0.1:" + server.getAddress().getPort());
  }

  public URI oauthEndpoint() {
    return endpoint().resolve(OAUTH);
  }

  /** Until this is called, credentials are empty. */
  public synchronized void vend(Vendor vendor) {
    delta.vend(vendor);
  }

  /**
   * As if a proxy sent the next update twice: the first takes effect, and the client hears that the
   * second found the table locked.
   */
  public synchronized void doubleNextUpdate() {
    delta.doubleNextUpdate();
  }

  public synchronized void revokeOauthTokens() {
    oauthTokens.clear();
  }

  /** Registers an external table as another engine would, in any format. */
  public synchronized void register(String schema, String name, String format, String location) {
    Table table = new Table(UUID.randomUUID().toString(), location, false, format);
    catalog.tables(CATALOG, schema).put(name, table);
  }

  public synchronized Shown show(String schema, String name) {
    Table table = catalog.table(CATALOG, schema, name);
    return new Shown(
        List.copyOf(table.columns), Map.copyOf(table.properties), table.unpublished.size());
  }

  @Override
  public void close() {
    server.stop(0);
  }

  private synchronized void serve(HttpExchange exchange) throws IOException {
    boolean deltaApi = exchange.getRequestURI().getPath().startsWith(DELTA_API);
    Call call = Call.of(exchange, deltaApi ? DELTA_API : API, json);
    try {
      authorise(authorization(exchange).replaceFirst("^Bearer ", ""), call);
      Object body = deltaApi ? delta.serve(call) : catalog.serve(call);
      answer(exchange, body == null ? 204 : 200, body);
    } catch (Refusal refusal) {
      answer(exchange, refusal.status(deltaApi), refusal.body(deltaApi));
    }
  }

  /** Its refusals repeat the secret, so that tests see whether a client passes that on. */
  private void authorise(String token, Call call) {
    if (token.equals(READER_TOKEN)) {
      if (!call.method().equals("GET") || call.query("operation").equals("READ_WRITE")) {
        throw new Refusal(Kind.PERMISSION_DENIED, "Access denied for " + token);
      }
    } else if (!token.equals(TOKEN) && !oauthTokens.contains(token)) {
      throw new Refusal(Kind.UNAUTHENTICATED, "The token has expired: " + token);
    }
  }

  private synchronized void signIn(HttpExchange exchange) throws IOException {
    String basic = authorization(exchange).replaceFirst("^Basic ", "");
    String client = new String(Base64.getDecoder().decode(basic), StandardCharsets.UTF_8);
    String form = new String(exchange.getRequestBody().readAllBytes(), StandardCharsets.UTF_8);
    if (client.equals(CLIENT_ID + ":" + CLIENT_SECRET) && form.contains("client_credentials")) {
      String token = "oauth-token-" + UUID.randomUUID();
      oauthTokens.add(token);
      answer(exchange, 200, Map.of("access_token", token, "expires_in", 3600));
    } else {
      answer(exchange, 401, Map.of("error", "invalid_client", "error_description", client));
    }
  }

  private static String authorization(HttpExchange exchange) {
    return Objects.requireNonNullElse(exchange.getRequestHeaders().getFirst("Authorization"), "");
  }

  private void answer(HttpExchange exchange, int status, @Nullable Object body) throws IOException {
    try (exchange) {
      byte[] bytes = body == null ? new byte[0] : json.writeValueAsBytes(body);
      exchange.getResponseHeaders().set("Content-Type", "application/json");
      exchange.sendResponseHeaders(status, body == null ? -1 : bytes.length);
      exchange.getResponseBody().write(bytes);
    }
  }
}
