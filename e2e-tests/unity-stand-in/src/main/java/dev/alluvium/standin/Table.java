package dev.alluvium.standin;

import com.fasterxml.jackson.databind.JsonNode;
import dev.alluvium.standin.Refusal.Kind;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;

/** A registered table, and the rules by which it changes. */
final class Table {
  private static final int MAX_UNPUBLISHED = 10;
  private static final int LONGEST_PROPERTY = 255;
  private static final String TABLE_ID = "io.unitycatalog.tableId";
  static final List<String> READER_FEATURES =
      List.of("catalogManaged", "v2Checkpoint", "vacuumProtocolCheck", "deletionVectors");
  static final List<String> WRITER_FEATURES =
      Stream.concat(READER_FEATURES.stream(), Stream.of("inCommitTimestamp")).toList();

  final String id;
  final String location;
  final boolean managed;
  final String format;
  final Map<String, String> properties = new TreeMap<>();
  final List<String> columns = new ArrayList<>();
  final TreeMap<Long, JsonNode> unpublished = new TreeMap<>();
  List<String> partitionColumns = List.of();
  long latestVersion;

  Table(String id, String location, boolean managed, String format) {
    this.id = id;
    this.location = location;
    this.managed = managed;
    this.format = format;
  }

  static Map<String, String> requiredProperties(String id) {
    return Map.of(
        "delta.enableDeletionVectors",
        "true",
        "delta.checkpointPolicy",
        "v2",
        "delta.enableInCommitTimestamps",
        "true",
        "delta.checkpoint.writeStatsAsStruct",
        "true",
        "delta.checkpoint.writeStatsAsJson",
        "true",
        TABLE_ID,
        id);
  }

  /** The table after a request, all or nothing. A repeated commit changes nothing. */
  Table after(JsonNode request) {
    Map<String, JsonNode> updates = byKey(request.path("updates"), "action");
    JsonNode expected = byKey(request.path("requirements"), "type").get("assert-table-uuid");
    if (updates.isEmpty() || expected == null) {
      throw new Refusal(Kind.INVALID_ARGUMENT, "updates and assert-table-uuid are required.");
    }
    if (!expected.path("uuid").asText().equals(id)) {
      throw new Refusal(Kind.UPDATE_REQUIREMENT_CONFLICT, "assert-table-uuid failed.");
    }
    Table next = copy();
    JsonNode commit = updates.remove("add-commit");
    JsonNode published = updates.remove("set-latest-backfilled-version");
    JsonNode protocol = updates.remove("set-protocol");
    Refusal.require(managed || (commit == null && published == null), "The table is not managed.");
    updates.forEach(next::apply);
    Refusal.require(
        next.columns.containsAll(next.partitionColumns), "A partition column is unknown.");
    if (protocol != null) {
      next.setProtocol(protocol.path("protocol"));
    }
    if (published != null) {
      long version = published.path("latest-published-version").asLong(Long.MAX_VALUE);
      Refusal.require(latestVersion > 0, "Backfill request requires a prior commit.");
      Refusal.require(version <= latestVersion, "That version is not committed.");
      next.unpublished.headMap(version, true).clear();
    }
    return commit == null || next.ratify(commit.path("commit")) ? next : this;
  }

  void setProperties(JsonNode map) {
    for (Map.Entry<String, JsonNode> entry : map.properties()) {
      String value = entry.getValue().asText();
      if (Math.max(entry.getKey().length(), value.length()) > LONGEST_PROPERTY) {
        throw new Refusal(Kind.INTERNAL, "Value too long for a column of uc_properties.");
      }
      properties.put(entry.getKey(), value);
    }
  }

  void setPartitionColumns(JsonNode names) {
    partitionColumns = texts(names);
  }

  void setColumns(JsonNode struct) {
    Refusal.require(!struct.path("fields").isEmpty(), "At least one column is required.");
    checkType(struct);
    columns.clear();
    struct.path("fields").forEach(field -> columns.add(field.path("name").asText()));
  }

  void setProtocol(JsonNode protocol) {
    Refusal.requireFields(protocol, "min-reader-version", "min-writer-version");
    properties.keySet().removeIf(key -> key.startsWith("delta.feature."));
    List<String> writers = texts(protocol.path("writer-features"));
    writers.forEach(feature -> properties.put("delta.feature." + feature, "supported"));
    properties.put("delta.minReaderVersion", protocol.path("min-reader-version").asText());
    properties.put("delta.minWriterVersion", protocol.path("min-writer-version").asText());
    if (managed) {
      Refusal.require(
          texts(protocol.path("reader-features")).containsAll(READER_FEATURES)
              && writers.containsAll(WRITER_FEATURES),
          "A required table feature is missing.");
      Refusal.require(
          properties.entrySet().containsAll(requiredProperties(id).entrySet()),
          "A required table property is missing.");
    }
  }

  void setDomains(JsonNode domains) {
    JsonNode mark = domains.path("delta.rowTracking").path("rowIdHighWaterMark");
    JsonNode clustering = domains.path("delta.clustering").path("clusteringColumns");
    Refusal.require(mark.isNumber() || clustering.isArray(), "A domain entry is required.");
    if (mark.isNumber()) {
      properties.put("delta.rowTracking.rowIdHighWaterMark", mark.asText());
    }
    if (clustering.isArray()) {
      properties.put("delta.clusteringColumns", clustering.toString());
    }
  }

  private void apply(String action, JsonNode update) {
    switch (action) {
      case "set-properties" -> setProperties(update.path("updates"));
      case "remove-properties" -> texts(update.path("removals")).forEach(properties::remove);
      case "set-columns" -> setColumns(update.path("columns"));
      case "set-domain-metadata" -> setDomains(update.path("updates"));
      case "set-partition-columns" -> {
        Refusal.requireFields(update, "partition-columns");
        Refusal.require(
            !managed || !partitionColumns.equals(texts(update.path("partition-columns"))),
            "set-partition-columns is only for a commit that changes them.");
        setPartitionColumns(update.path("partition-columns"));
      }
      case "set-table-comment" -> Refusal.requireFields(update, "comment");
      default -> throw new Refusal(Kind.INVALID_ARGUMENT, "Unknown update action: " + action);
    }
  }

  private boolean ratify(JsonNode commit) {
    Refusal.requireFields(commit, "file-name");
    for (String number :
        List.of("version", "timestamp", "file-size", "file-modification-timestamp")) {
      Refusal.require(commit.path(number).asLong() > 0, number + " must be positive.");
    }
    long version = commit.path("version").asLong();
    if (version <= latestVersion) {
      JsonNode held = unpublished.get(version);
      if (held != null && held.path("file-name").equals(commit.path("file-name"))) {
        return false;
      }
      throw new Refusal(Kind.COMMIT_VERSION_CONFLICT, "Commit version already accepted.");
    }
    Refusal.require(version == latestVersion + 1, "Commit version must be the next version.");
    Refusal.require(id.equals(properties.get(TABLE_ID)), TABLE_ID + " must be the table's id.");
    if (unpublished.size() == MAX_UNPUBLISHED) {
      throw new Refusal(Kind.RESOURCE_EXHAUSTED, "Max number of commits per table reached.");
    }
    unpublished.put(version, commit);
    latestVersion = version;
    return true;
  }

  private Table copy() {
    Table copy = new Table(id, location, managed, format);
    copy.properties.putAll(properties);
    copy.columns.addAll(columns);
    copy.unpublished.putAll(unpublished);
    copy.partitionColumns = partitionColumns;
    copy.latestVersion = latestVersion;
    return copy;
  }

  private static void checkType(JsonNode type) {
    if (type.isTextual()) {
      return;
    }
    switch (type.path("type").asText()) {
      case "struct" -> {
        for (JsonNode field : type.path("fields")) {
          Refusal.requireFields(field, "name", "type", "nullable", "metadata");
          checkType(field.path("type"));
        }
      }
      case "array" -> {
        Refusal.requireFields(type, "contains-null");
        checkType(type.path("element-type"));
      }
      case "map" -> {
        Refusal.requireFields(type, "value-contains-null");
        checkType(type.path("key-type"));
        checkType(type.path("value-type"));
      }
      default -> throw new Refusal(Kind.INVALID_ARGUMENT, "Unknown type: " + type);
    }
  }

  private static Map<String, JsonNode> byKey(JsonNode array, String key) {
    Map<String, JsonNode> items = new TreeMap<>();
    for (JsonNode item : array) {
      Refusal.require(items.put(item.path(key).asText(), item) == null, "One of each is allowed.");
    }
    return items;
  }

  private static List<String> texts(JsonNode array) {
    List<String> texts = new ArrayList<>();
    array.forEach(item -> texts.add(item.asText()));
    return texts;
  }
}
