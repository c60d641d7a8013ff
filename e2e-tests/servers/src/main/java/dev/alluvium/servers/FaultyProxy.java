package dev.alluvium.servers;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.BufferedInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.net.URI;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Predicate;

/**
 * Stands before one local HTTP server, and misbehaves as a network and a busy cloud do. Faults may
 * be changed at any time, and their conditions are asked from many threads.
 */
public final class FaultyProxy implements AutoCloseable {
  private record Refusal(Predicate<Request> when, int status, String body) {}

  private final URI server;
  private final ServerSocket listener;
  private final ExecutorService threads = Executors.newCachedThreadPool(FaultyProxy::daemon);
  private final Queue<Request> requests = new ConcurrentLinkedQueue<>();
  private final List<Refusal> refusals = new CopyOnWriteArrayList<>();
  private final Set<String> stripped = ConcurrentHashMap.newKeySet();
  private final AtomicInteger refused = new AtomicInteger();
  private final AtomicInteger dropped = new AtomicInteger();
  private final Object turn = new Object();
  private volatile boolean takesTurns;
  private volatile Duration delay = Duration.ZERO;
  private volatile Predicate<Request> dropping = request -> false;
  private volatile Predicate<Request> losing = request -> false;
  private volatile Predicate<Request> cutting = request -> false;

  private FaultyProxy(URI server) throws IOException {
    this.server = server;
    this.listener = new ServerSocket(0, 512, InetAddress.getLoopbackAddress());
  }

  public static FaultyProxy to(URI server) {
    try {
      FaultyProxy proxy = new FaultyProxy(server);
      proxy.threads.execute(proxy::accept);
      return proxy;
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** A condition that holds at each n-th time that it is asked. */
  public static Predicate<Request> every(int n) {
    AtomicInteger asked = new AtomicInteger();
    return request -> asked.incrementAndGet() % n == 0;
  }

  /** A condition that holds the first n times that it is asked. */
  public static Predicate<Request> first(int n) {
    AtomicInteger asked = new AtomicInteger();
    return request -> asked.incrementAndGet() <= n;
  }

  public URI endpoint() {
    return URI.create("http://" + ServerProcess.LOOPBACK + ":" + listener.getLocalPort());
  }

  /** Holds each request back for this long. */
  public void delay(Duration each) {
    delay = each;
  }

  /** Answers with status 503, and the body that S3 gives it. */
  public void throttle(Predicate<Request> when) {
    refuse(when, 503, "<Error><Code>SlowDown</Code><Message>Slow down.</Message></Error>");
  }

  /** Answers in the server's place, with a body of XML or JSON. */
  public void refuse(Predicate<Request> when, int status, String body) {
    refusals.add(new Refusal(when, status, body));
  }

  /** Removes a header from requests. A server that checks signatures may notice. */
  public void stripHeader(String name) {
    stripped.add(name);
  }

  /** Hangs up without passing the request on, as at the end of a connection that was kept open. */
  public void dropRequests(Predicate<Request> when) {
    losing = when;
  }

  /** Hangs up instead of answering. The condition is asked only about writes that succeeded. */
  public void dropAnswers(Predicate<Request> when) {
    dropping = when;
  }

  /** Hangs up before an answer's last byte. The condition is asked only about successful GETs. */
  public void cutAnswers(Predicate<Request> when) {
    cutting = when;
  }

  /** Passes on one request at a time, for a server whose conditional writes are not atomic. */
  public void takeTurns() {
    takesTurns = true;
  }

  /** Ends all faults. */
  public void heal() {
    delay = Duration.ZERO;
    dropping = request -> false;
    cutting = request -> false;
    losing = request -> false;
    refusals.clear();
    stripped.clear();
  }

  /** All requests so far, the refused ones too. */
  public List<Request> requests() {
    return List.copyOf(requests);
  }

  /** Empties {@link #requests}, which would fill the heap of a long run. */
  public void forgetRequests() {
    requests.clear();
  }

  /** How many requests were throttled or refused. */
  public int refused() {
    return refused.get();
  }

  /** How many requests or answers were dropped or cut. */
  public int dropped() {
    return dropped.get();
  }

  @Override
  public void close() {
    threads.shutdownNow();
    try {
      listener.close();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private void accept() {
    try {
      while (true) {
        Socket client = listener.accept();
        threads.execute(() -> serve(client));
      }
    } catch (IOException | RejectedExecutionException closed) {
      // This is how closing ends the loop.
    }
  }

  private void serve(Socket client) {
    try (client) {
      client.setTcpNoDelay(true);
      InputStream in = new BufferedInputStream(client.getInputStream());
      OutputStream out = client.getOutputStream();
      Request request = Request.read(in);
      if (!request.header("Expect").isEmpty()) {
        out.write("HTTP/1.1 100 Continue\r\n\r\n".getBytes(ISO_8859_1));
      }
      byte[] body = request.readBody(in);
      requests.add(request);
      Thread.sleep(delay.toMillis());
      if (losing.test(request)) {
        dropped.incrementAndGet();
        return;
      }
      for (Refusal refusal : refusals) {
        if (refusal.when().test(request)) {
          refused.incrementAndGet();
          answer(request, refusal, out);
          return;
        }
      }
      if (takesTurns) {
        synchronized (turn) {
          forward(request, body, out);
        }
      } else {
        forward(request, body, out);
      }
    } catch (IOException hungUp) {
      // The client sees its connection end, as it would on a real network.
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }

  private void forward(Request request, byte[] body, OutputStream client) throws IOException {
    try (Socket upstream = new Socket(server.getHost(), server.getPort())) {
      upstream.setTcpNoDelay(true);
      request.writeHead(upstream.getOutputStream(), stripped);
      upstream.getOutputStream().write(body);
      InputStream answer = new BufferedInputStream(upstream.getInputStream());
      String status = Request.line(answer);
      boolean succeeded = status.split(" ", 3)[1].startsWith("2");
      if (succeeded && request.isWrite() && dropping.test(request)) {
        answer.transferTo(OutputStream.nullOutputStream());
        dropped.incrementAndGet();
        return;
      }
      client.write(closingHead(status, answer).getBytes(ISO_8859_1));
      if (succeeded && request.method().equals("GET") && cutting.test(request)) {
        byte[] rest = answer.readAllBytes();
        dropped.incrementAndGet();
        client.write(rest, 0, Math.max(0, rest.length - 1));
      } else {
        answer.transferTo(client);
      }
    }
  }

  /**
   * An answer's head, which says that the connection ends. Not every server says so itself, and a
   * client that is not told races the hang-up with its next request.
   */
  private static String closingHead(String status, InputStream answer) throws IOException {
    StringBuilder head = new StringBuilder(status + "\r\nConnection: close\r\n");
    for (String line = Request.line(answer); !line.isEmpty(); line = Request.line(answer)) {
      if (!line.toLowerCase(Locale.ROOT).matches("(connection|keep-alive):.*")) {
        head.append(line).append("\r\n");
      }
    }
    return head.append("\r\n").toString();
  }

  private static void answer(Request request, Refusal refusal, OutputStream out)
      throws IOException {
    byte[] body = refusal.body().getBytes(UTF_8);
    String head =
        String.join(
            "\r\n",
            "HTTP/1.1 " + refusal.status() + " Refused",
            "Content-Type: application/" + (refusal.body().startsWith("<") ? "xml" : "json"),
            "Content-Length: " + body.length,
            "Connection: close",
            "\r\n");
    out.write(head.getBytes(ISO_8859_1));
    if (!request.method().equals("HEAD")) {
      out.write(body);
    }
  }

  private static Thread daemon(Runnable work) {
    Thread thread = new Thread(work, "faulty-proxy");
    thread.setDaemon(true);
    return thread;
  }
}
