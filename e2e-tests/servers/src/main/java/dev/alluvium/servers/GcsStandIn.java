package dev.alluvium.servers;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import dev.alluvium.servers.GcsCall.Answer;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.URI;
import java.net.URLDecoder;
import java.security.GeneralSecurityException;
import java.security.KeyPairGenerator;
import java.util.ArrayList;
import java.util.Base64;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * The part of Google Cloud Storage's JSON API that Alluvium uses, after its documentation. It
 * enforces tokens, preconditions, checksums, chunk sizes and the size of a batch, and has short
 * pages. One request is served at a time.
 */
public final class GcsStandIn implements AutoCloseable {
  private static final Pattern OBJECTS =
      Pattern.compile("(?:/upload|/download)?/storage/v1/b/([^/]+)/o(?:/([^/]+))?");

  private final HttpServer server;
  private final Map<String, GcsObjects> buckets = new HashMap<>();
  private final List<GcsSession> sessions = new ArrayList<>();
  private final Set<String> tokens = new HashSet<>();
  private int tokensMade;
  private int tokenSeconds = 3600;
  private int chunksToCut;
  private boolean ignoresPreconditions;

  public GcsStandIn() {
    LoopbackOnly.install();
    // Otherwise each answer waits for the client's delayed acknowledgement.
    System.setProperty("sun.net.httpserver.nodelay", "true");
    try {
      server = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    server.createContext("/", this::handle);
    server.start();
  }

  public URI endpoint() {
    return URI.create("http://" + ServerProcess.LOOPBACK + ":" + server.getAddress().getPort());
  }

  /** Makes an empty bucket, and returns its {@code gs} address. */
  public synchronized String newBucket() {
    String name = "bucket-" + buckets.size();
    buckets.put(name, new GcsObjects());
    return "gs://" + name;
  }

  public synchronized String newToken() {
    String token = "secret-token-" + ++tokensMade;
    tokens.add(token);
    return token;
  }

  public synchronized void revokeTokens() {
    tokens.clear();
  }

  /** The lifetime that service accounts are told for their tokens. At 0, they get none. */
  public synchronized void tokenLifetime(int seconds) {
    tokenSeconds = seconds;
  }

  /** Keeps only the start of the next chunks of resumable uploads. */
  public synchronized void cutChunks(int count) {
    chunksToCut = count;
  }

  /** From now on it overwrites, as a careless emulator would. */
  public synchronized void ignorePreconditions() {
    ignoresPreconditions = true;
  }

  public synchronized long openUploads() {
    return sessions.stream().filter(GcsSession::isOpen).count();
  }

  /** The key file of a service account that gets its tokens here. */
  public String serviceAccountKey() throws GeneralSecurityException {
    KeyPairGenerator keys = KeyPairGenerator.getInstance("RSA");
    keys.initialize(1024);
    String key = Base64.getEncoder().encodeToString(keys.genKeyPair().getPrivate().getEncoded());
    return """
        {"type":"service_account","client_id":"1","client_email":"flink@example.invalid",
         "private_key_id":"1","token_uri":"%s/token",
         "private_key":"-----BEGIN PRIVATE KEY-----\\n%s\\n-----END PRIVATE KEY-----\\n"}"""
        .formatted(endpoint(), key);
  }

  @Override
  public void close() {
    server.stop(0);
  }

  private void handle(HttpExchange exchange) throws IOException {
    try (exchange) {
      Answer answer =
          answer(
              new GcsCall(
                  exchange.getRequestMethod(),
                  exchange.getRequestURI(),
                  name ->
                      Objects.requireNonNullElse(exchange.getRequestHeaders().getFirst(name), ""),
                  new String(exchange.getRequestBody().readAllBytes(), ISO_8859_1)));
      answer.headers().forEach(exchange.getResponseHeaders()::set);
      if (exchange.getRequestHeaders().getOrDefault("Connection", List.of()).contains("close")) {
        exchange.getResponseHeaders().set("Connection", "close");
      }
      int length = answer.body().length();
      exchange.sendResponseHeaders(answer.status(), length == 0 ? -1 : length);
      if (length > 0) {
        exchange.getResponseBody().write(answer.body().getBytes(ISO_8859_1));
      }
    }
  }

  private synchronized Answer answer(GcsCall call) throws IOException {
    String path = call.uri().getRawPath();
    if (path.equals("/token")) {
      return tokenSeconds == 0
          ? Answer.json(400, "{\"error\":\"invalid_grant\"}")
          : Answer.json(
              200,
              "{\"access_token\":\"%s\",\"expires_in\":%s}".formatted(newToken(), tokenSeconds));
    }
    if (!tokens.contains(call.header("Authorization").replace("Bearer ", ""))) {
      return Answer.error(401, "Invalid Credentials");
    }
    if (path.equals("/batch/storage/v1")) {
      return batch(call);
    }
    Matcher address = OBJECTS.matcher(path);
    GcsObjects bucket = address.matches() ? buckets.get(address.group(1)) : null;
    if (bucket == null) {
      return Answer.error(404, "The specified bucket does not exist.");
    }
    if (address.group(2) != null) {
      return bucket.serve(URLDecoder.decode(address.group(2).replace("+", "%2B"), UTF_8), call);
    }
    return path.startsWith("/upload") ? upload(bucket, call) : bucket.list(call);
  }

  private Answer upload(GcsObjects bucket, GcsCall call) throws IOException {
    String session = call.parameter("upload_id");
    if (!session.isEmpty()) {
      return sessions.get(Integer.parseInt(session)).serve(call, chunksToCut-- > 0);
    }
    String generation = ignoresPreconditions ? "" : call.parameter("ifGenerationMatch");
    if (call.parameter("uploadType").equals("multipart")) {
      List<String> parts = call.parts();
      return bucket.insert(GcsCall.fieldsOf(parts.get(0)), generation, parts.get(1));
    }
    String address =
        "http://%s%s?upload_id=%s"
            .formatted(call.header("Host"), call.uri().getRawPath(), sessions.size());
    sessions.add(new GcsSession(bucket, GcsCall.fieldsOf(call.body()), generation));
    return new Answer(200, Map.of("Location", address), "");
  }

  private Answer batch(GcsCall call) throws IOException {
    List<String> parts = call.parts();
    if (parts.size() > 100) {
      return Answer.error(400, "A batch holds 100 calls at most.");
    }
    StringBuilder body = new StringBuilder();
    for (String part : parts) {
      String[] line = part.split(" ", 3);
      Answer answer = answer(new GcsCall(line[0], URI.create(line[1]), call.headers(), ""));
      body.append("--part\r\nContent-Type: application/http\r\n\r\n");
      body.append("HTTP/1.1 ").append(answer.status()).append(" Answer\r\n");
      answer.headers().forEach((name, value) -> body.append(name + ": " + value + "\r\n"));
      body.append("Content-Length: ").append(answer.body().length()).append("\r\n\r\n");
      body.append(answer.body()).append("\r\n");
    }
    return new Answer(
        200, Map.of("Content-Type", "multipart/mixed; boundary=part"), body + "--part--\r\n");
  }
}
