package dev.alluvium.servers;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.core.io.JsonStringEncoder;
import java.io.IOException;
import java.net.URI;
import java.net.URLDecoder;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.UnaryOperator;
import java.util.regex.Pattern;

/** A request to the {@link GcsStandIn}. Bodies are text with one character for each byte. */
record GcsCall(String method, URI uri, UnaryOperator<String> headers, String body) {
  record Answer(int status, Map<String, String> headers, String body) {
    static Answer json(int status, String json) {
      return new Answer(
          status,
          Map.of("Content-Type", "application/json; charset=UTF-8"),
          new String(json.getBytes(UTF_8), ISO_8859_1));
    }

    static Answer error(int status, String message) {
      return json(
          status, "{\"error\":{\"code\":%s,\"message\":%s}}".formatted(status, quoted(message)));
    }

    static Answer empty(int status) {
      return new Answer(status, Map.of(), "");
    }
  }

  static String quoted(String text) {
    return '"' + new String(JsonStringEncoder.getInstance().quoteAsString(text)) + '"';
  }

  /** The texts of a JSON object, under paths such as {@code /metadata/key}. */
  static Map<String, String> fieldsOf(String json) throws IOException {
    Map<String, String> fields = new HashMap<>();
    try (JsonParser parser = new JsonFactory().createParser(json.getBytes(ISO_8859_1))) {
      for (JsonToken token = parser.nextToken(); token != null; token = parser.nextToken()) {
        if (token.isScalarValue()) {
          fields.put(parser.getParsingContext().pathAsPointer().toString(), parser.getText());
        }
      }
    }
    return fields;
  }

  /** The value, or an empty text. */
  String header(String name) {
    return headers.apply(name);
  }

  /** The value, or an empty text. */
  String parameter(String name) {
    for (String pair : Objects.requireNonNullElse(uri.getRawQuery(), "").split("&", -1)) {
      if (pair.startsWith(name + "=")) {
        return URLDecoder.decode(pair.substring(name.length() + 1), UTF_8);
      }
    }
    return "";
  }

  /** The parts of a multipart body, each without its headers. */
  List<String> parts() {
    String boundary = header("Content-Type").replaceFirst(".*boundary=", "").replace("\"", "");
    List<String> pieces = List.of(("\r\n" + body).split(Pattern.quote("\r\n--" + boundary), -1));
    return pieces.subList(1, pieces.size() - 1).stream()
        .map(piece -> piece.substring(piece.indexOf("\r\n\r\n") + 4))
        .toList();
  }
}
