package dev.alluvium.standin;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.sun.net.httpserver.HttpExchange;
import java.io.IOException;
import java.net.URI;
import java.net.URLDecoder;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** A request, with its path below the API's base taken apart. */
record Call(String method, List<String> path, Map<String, String> query, JsonNode body) {
  static Call of(HttpExchange exchange, String base, ObjectMapper json) throws IOException {
    URI uri = exchange.getRequestURI();
    Map<String, String> query = new HashMap<>();
    for (String pair : Objects.requireNonNullElse(uri.getRawQuery(), "").split("&", -1)) {
      String[] sides = pair.split("=", 2);
      query.put(sides[0], sides.length == 1 ? "" : decode(sides[1]));
    }
    return new Call(
        exchange.getRequestMethod(),
        Stream.of(uri.getRawPath().substring(base.length()).split("/", -1))
            .map(Call::decode)
            .toList(),
        query,
        json.readTree(exchange.getRequestBody()));
  }

  /** The method and the path, with a star for each of these parts. */
  String route(int... variable) {
    List<String> parts = new ArrayList<>(path);
    IntStream.of(variable).filter(i -> i < parts.size()).forEach(i -> parts.set(i, "*"));
    return method + " " + String.join("/", parts);
  }

  String part(int index) {
    return index < path.size() ? path.get(index) : "";
  }

  String query(String name) {
    return query.getOrDefault(name, "");
  }

  private static String decode(String text) {
    return URLDecoder.decode(text, StandardCharsets.UTF_8);
  }
}
