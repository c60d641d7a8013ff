package dev.alluvium.servers;

import static dev.alluvium.servers.GcsCall.quoted;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.util.stream.Collectors.joining;

import dev.alluvium.servers.GcsCall.Answer;
import java.nio.ByteBuffer;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.Base64;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Set;
import java.util.TreeMap;
import java.util.zip.CRC32C;

/** One bucket of the {@link GcsStandIn}. */
final class GcsObjects {
  private static final int PAGE = 20;
  private static final String METADATA = "/metadata/";

  private record Stored(String bytes, String json) {}

  private final NavigableMap<String, Stored> objects = new TreeMap<>();

  Answer list(GcsCall call) {
    String prefix = call.parameter("prefix");
    String token = call.parameter("pageToken");
    List<String> items = new ArrayList<>();
    Set<String> prefixes = new LinkedHashSet<>();
    String next = "";
    for (Map.Entry<String, Stored> object :
        objects.tailMap(token.isEmpty() ? call.parameter("startOffset") : token).entrySet()) {
      String name = object.getKey();
      if (!name.startsWith(prefix)) {
        continue;
      }
      int slash = call.parameter("delimiter").isEmpty() ? -1 : name.indexOf('/', prefix.length());
      String directory = quoted(name.substring(0, slash + 1));
      if (items.size() + prefixes.size() == PAGE && !prefixes.contains(directory)) {
        next = ",\"nextPageToken\":" + quoted(name);
        break;
      }
      if (slash < 0) {
        items.add(object.getValue().json());
      } else {
        prefixes.add(directory);
      }
    }
    return Answer.json(
        200,
        "{\"kind\":\"storage#objects\""
            + (items.isEmpty() ? "" : ",\"items\":" + items)
            + (prefixes.isEmpty() ? "" : ",\"prefixes\":" + prefixes)
            + next
            + "}");
  }

  Answer serve(String name, GcsCall call) {
    Stored object = objects.get(name);
    if (object == null) {
      return Answer.error(404, "No such object: " + name);
    }
    if (call.method().equals("DELETE")) {
      objects.remove(name);
      return Answer.empty(204);
    }
    if (!call.parameter("alt").equals("media")) {
      return Answer.json(200, object.json());
    }
    String[] range = call.header("Range").split("[=-]", 3);
    int size = object.bytes().length();
    int from = Integer.parseInt(range[1]);
    int to = Math.min(size, Integer.parseInt(range[2]) + 1);
    return from >= size
        ? Answer.error(416, "The requested range cannot be satisfied.")
        : new Answer(
            206,
            Map.of("Content-Range", "bytes %s-%s/%s".formatted(from, to - 1, size)),
            object.bytes().substring(from, to));
  }

  /** Makes the object, if the precondition and the checksum hold at this moment. */
  Answer insert(Map<String, String> fields, String ifGenerationMatch, String bytes) {
    String name = fields.getOrDefault("/name", "");
    if (ifGenerationMatch.equals("0") && objects.containsKey(name)) {
      return Answer.error(412, "At least one of the pre-conditions you specified did not hold.");
    }
    if (!checksumOf(bytes).equals(fields.get("/crc32c"))) {
      return Answer.error(400, "The CRC32C is wrong, or absent.");
    }
    String metadata =
        fields.entrySet().stream()
            .filter(field -> field.getKey().startsWith(METADATA))
            .map(f -> quoted(f.getKey().substring(METADATA.length())) + ":" + quoted(f.getValue()))
            .collect(joining(","));
    String json =
        "{\"name\":%s,\"size\":\"%s\",\"updated\":\"%s\",\"metadata\":{%s}}"
            .formatted(
                quoted(name),
                bytes.length(),
                Instant.now().truncatedTo(ChronoUnit.MILLIS),
                metadata);
    objects.put(name, new Stored(bytes, json));
    return Answer.json(200, json);
  }

  private static String checksumOf(String bytes) {
    CRC32C checksum = new CRC32C();
    checksum.update(bytes.getBytes(ISO_8859_1));
    return Base64.getEncoder()
        .encodeToString(ByteBuffer.allocate(4).putInt((int) checksum.getValue()).array());
  }
}
