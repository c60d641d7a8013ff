package dev.alluvium.servers;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.HttpURLConnection;
import java.net.InetAddress;
import java.net.Proxy;
import java.net.Socket;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;

/** A server in a child process. It ends when it is closed, or else with this JVM. */
public final class ServerProcess implements AutoCloseable {
  static final String LOOPBACK = "127.0.0.1";

  private static final Duration START_LIMIT = Duration.ofMinutes(3);

  /** The command line of a server. */
  @FunctionalInterface
  public interface Command {
    /**
     * Names the program and its arguments.
     *
     * @param port a free port, which the server must bind on 127.0.0.1
     * @param folder an empty folder that is deleted when the server ends
     */
    List<String> on(int port, Path folder);
  }

  private final Process process;
  private final Path scratch;
  private final URI endpoint;

  private ServerProcess(Command command, Map<String, String> environment) throws IOException {
    int port = Ports.reserve();
    scratch = Files.createTempDirectory("alluvium-server");
    endpoint = URI.create("http://" + LOOPBACK + ":" + port);
    ProcessBuilder builder =
        new ProcessBuilder(command.on(port, Files.createDirectory(folder())))
            .directory(scratch.toFile())
            .redirectErrorStream(true)
            .redirectOutput(scratch.resolve("output").toFile());
    builder.environment().putAll(environment);
    process = builder.start();
    Runtime.getRuntime().addShutdownHook(new Thread(this::close));
  }

  /**
   * A program that {@code e2e-tests/services/install} installed, such as {@code minio/bin/minio}.
   */
  public static String program(String relative) {
    Path program = Path.of(System.getProperty("alluvium.services", ""), relative).toAbsolutePath();
    if (!Files.exists(program)) {
      throw new IllegalStateException(
          program + " is missing. Run this test through e2e-tests/services/run.");
    }
    return program.toString();
  }

  /**
   * Starts a server, and waits until a GET of the path has an answer that is no server error. With
   * an empty path, it waits until the server takes a connection.
   */
  public static ServerProcess start(
      Command command, Map<String, String> environment, String readyPath) {
    try {
      ServerProcess server = new ServerProcess(command, environment);
      if (server.becomesReady(readyPath)) {
        return server;
      }
      String output = server.output();
      server.close();
      throw new IllegalStateException("The server did not start. It printed:\n" + output);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new IllegalStateException("Interrupted while a server started.", e);
    }
  }

  /** Scheme, host and port, with no slash at the end. */
  public URI endpoint() {
    return endpoint;
  }

  /** The folder that the command was given. */
  public Path folder() {
    return scratch.resolve("data");
  }

  /** Sends a request that has no body and no signature, and returns the status of the answer. */
  public int send(String method, String path) throws IOException {
    HttpURLConnection connection =
        (HttpURLConnection) endpoint.resolve(path).toURL().openConnection(Proxy.NO_PROXY);
    try {
      connection.setRequestMethod(method);
      connection.setReadTimeout((int) START_LIMIT.toMillis());
      return connection.getResponseCode();
    } finally {
      connection.disconnect();
    }
  }

  @Override
  public synchronized void close() {
    process.descendants().forEach(ProcessHandle::destroyForcibly);
    process.destroyForcibly().onExit().join();
    if (Files.exists(scratch)) {
      try (Stream<Path> files = Files.walk(scratch)) {
        for (Path file : files.sorted(Comparator.reverseOrder()).toList()) {
          Files.delete(file);
        }
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
    }
  }

  private String output() throws IOException {
    return new String(Files.readAllBytes(scratch.resolve("output")), UTF_8);
  }

  private boolean becomesReady(String path) throws InterruptedException {
    long start = System.nanoTime();
    while (System.nanoTime() - start < START_LIMIT.toNanos()
        && !process.waitFor(50, TimeUnit.MILLISECONDS)) {
      if (answers(path)) {
        return true;
      }
    }
    return false;
  }

  private boolean answers(String path) {
    try {
      if (path.isEmpty()) {
        new Socket(InetAddress.getLoopbackAddress(), endpoint.getPort()).close();
        return true;
      }
      return send("GET", path) < 500;
    } catch (IOException notListeningYet) {
      return false;
    }
  }
}
