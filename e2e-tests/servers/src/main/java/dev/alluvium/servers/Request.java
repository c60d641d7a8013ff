package dev.alluvium.servers;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.ByteArrayOutputStream;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;

/**
 * The head of an HTTP request that passed a {@link FaultyProxy}.
 *
 * @param target the path and the query, escaped as they were sent
 */
public record Request(String method, String target, Map<String, String> headers) {
  /** The header's value, or an empty text. Names ignore case. */
  public String header(String name) {
    return headers.getOrDefault(name, "");
  }

  public boolean isWrite() {
    return !method.equals("GET") && !method.equals("HEAD");
  }

  @Override
  public String toString() {
    return method + " " + target;
  }

  static Request read(InputStream in) throws IOException {
    String[] first = line(in).split(" ", 3);
    Map<String, String> headers = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
    for (String line = line(in); !line.isEmpty(); line = line(in)) {
      int colon = line.indexOf(':');
      headers.merge(
          line.substring(0, colon), line.substring(colon + 1).strip(), (a, b) -> a + "," + b);
    }
    return new Request(first[0], first[1], headers);
  }

  /** The bytes after the head, as they were framed. */
  byte[] readBody(InputStream in) throws IOException {
    if (!header("Transfer-Encoding").contains("chunked")) {
      String length = header("Content-Length");
      return length.isEmpty() ? new byte[0] : in.readNBytes(Integer.parseInt(length));
    }
    ByteArrayOutputStream body = new ByteArrayOutputStream();
    for (int size; (size = Integer.parseInt(copyLine(in, body).split(";", 2)[0], 16)) > 0; ) {
      body.write(in.readNBytes(size + 2));
    }
    String trailer;
    do {
      trailer = copyLine(in, body);
    } while (!trailer.isEmpty());
    return body.toByteArray();
  }

  /** Keeps the Host header, so that signatures still hold, and asks for one exchange only. */
  void writeHead(OutputStream out, Set<String> without) throws IOException {
    Map<String, String> sent = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
    sent.putAll(headers);
    without.forEach(sent::remove);
    sent.remove("Expect");
    sent.put("Connection", "close");
    StringBuilder head = new StringBuilder(this + " HTTP/1.1\r\n");
    sent.forEach((name, value) -> head.append(name).append(": ").append(value).append("\r\n"));
    out.write((head + "\r\n").getBytes(ISO_8859_1));
  }

  static String line(InputStream in) throws IOException {
    StringBuilder line = new StringBuilder();
    for (int c = in.read(); c != '\n'; c = in.read()) {
      if (c < 0) {
        throw new EOFException();
      }
      line.append((char) c);
    }
    return line.toString().stripTrailing();
  }

  private static String copyLine(InputStream in, OutputStream out) throws IOException {
    String line = line(in);
    out.write((line + "\r\n").getBytes(ISO_8859_1));
    return line;
  }
}
