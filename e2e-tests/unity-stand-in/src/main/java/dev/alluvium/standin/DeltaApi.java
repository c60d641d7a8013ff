package dev.alluvium.standin;

import com.fasterxml.jackson.databind.JsonNode;
import dev.alluvium.standin.Refusal.Kind;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** The calls of {@code delta.yaml}. */
final class DeltaApi {
  private final Catalog catalog;
  private final String managedRoot;
  private final Map<String, String> stagedLocations = new HashMap<>();
  private UnityStandIn.Vendor vendor = (location, writes) -> UnityStandIn.Vended.NOTHING;
  private boolean meetsItself;

  DeltaApi(Catalog catalog, String managedRoot) {
    this.catalog = catalog;
    this.managedRoot = managedRoot;
  }

  void doubleNextUpdate() {
    meetsItself = true;
  }

  void vend(UnityStandIn.Vendor newVendor) {
    vendor = newVendor;
  }

  /** Null for an answer without a body. */
  @Nullable Object serve(Call call) {
    boolean writes = call.query("operation").equals("READ_WRITE");
    if (call.route().equals("GET temporary-path-credentials")) {
      return credentials(call.query("location"), writes);
    }
    if (call.route(1).equals("GET staging-tables/*/credentials")) {
      return credentials(staged(call.part(1)), true);
    }
    String in = call.part(1);
    String schema = call.part(3);
    String name = call.part(5);
    return switch (call.route(1, 3, 5).replace("catalogs/*/schemas/*/", "")) {
      case "POST staging-tables" -> stage(in, schema, call.body());
      case "POST tables" -> createManaged(in, schema, call.body());
      case "GET tables/*" -> loaded(delta(in, schema, name));
      case "POST tables/*" -> {
        Table changed = delta(in, schema, name).after(call.body());
        catalog.tables(in, schema).put(name, changed);
        if (meetsItself) {
          meetsItself = false;
          throw new Refusal(Kind.UPDATE_REQUIREMENT_CONFLICT, "Concurrent commit in progress.");
        }
        yield loaded(changed);
      }
      case "POST tables/*/rename" -> {
        Table table = catalog.table(in, schema, name);
        String newName = call.body().path("new-name").asText();
        catalog.checkFree(in, schema, newName);
        catalog.tables(in, schema).remove(name);
        catalog.tables(in, schema).put(newName, table);
        yield null;
      }
      case "GET tables/*/credentials" -> credentials(delta(in, schema, name).location, writes);
      default -> throw new Refusal(Kind.UNIMPLEMENTED, call.route());
    };
  }

  private Object stage(String in, String schema, JsonNode request) {
    catalog.checkFree(in, schema, request.path("name").asText());
    String id = UUID.randomUUID().toString();
    String location = managedRoot + "/tables/" + id;
    stagedLocations.put(id, location);
    Map<String, Object> answer = new HashMap<>(credentials(location, true));
    answer.put("table-id", id);
    answer.put("table-type", "MANAGED");
    answer.put("location", location);
    answer.put("required-properties", Table.requiredProperties(id));
    answer.put(
        "required-protocol",
        Map.of(
            "min-reader-version",
            3,
            "min-writer-version",
            7,
            "reader-features",
            Table.READER_FEATURES,
            "writer-features",
            Table.WRITER_FEATURES));
    return answer;
  }

  private Object createManaged(String in, String schema, JsonNode request) {
    Refusal.requireFields(request, "location", "properties", "last-commit-timestamp-ms");
    Refusal.require(request.path("table-type").asText().equals("MANAGED"), "Not a managed table.");
    String name = request.path("name").asText();
    catalog.checkFree(in, schema, name);
    String location = request.path("location").asText();
    String id = location.substring(location.lastIndexOf('/') + 1);
    Refusal.require(staged(id).equals(location), "No staging table has that location.");
    Table table = new Table(id, location, true, "DELTA");
    table.setColumns(request.path("columns"));
    table.setPartitionColumns(request.path("partition-columns"));
    table.setProperties(request.path("properties"));
    table.setProtocol(request.path("protocol"));
    if (request.hasNonNull("domain-metadata")) {
      table.setDomains(request.path("domain-metadata"));
    }
    stagedLocations.remove(id);
    catalog.tables(in, schema).put(name, table);
    return loaded(table);
  }

  private String staged(String id) {
    String location = stagedLocations.get(id);
    if (location == null) {
      throw new Refusal(Kind.TABLE_NOT_FOUND, "Staging table not found: " + id);
    }
    return location;
  }

  private Table delta(String in, String schema, String name) {
    Table table = catalog.table(in, schema, name);
    if (!table.format.equals("DELTA")) {
      throw new Refusal(Kind.UNSUPPORTED_TABLE_FORMAT, "Table is not a Delta table: " + name);
    }
    return table;
  }

  private Map<String, Object> credentials(String location, boolean writes) {
    UnityStandIn.Vended vended = vendor.vend(location, writes);
    return Map.of(
        "storage-credentials",
        List.of(
            Map.of(
                "prefix",
                location + "/",
                "operation",
                writes ? "READ_WRITE" : "READ",
                "config",
                vended.config(),
                "expiration-time-ms",
                vended.expiry().toEpochMilli())));
  }

  private static Object loaded(Table table) {
    Map<String, Object> metadata =
        Map.of(
            "etag", "etag-" + table.id,
            "table-type", table.managed ? "MANAGED" : "EXTERNAL",
            "table-uuid", table.id,
            "location", table.location,
            "properties", table.properties);
    return table.managed
        ? Map.of(
            "metadata",
            metadata,
            "commits",
            table.unpublished.descendingMap().values(),
            "latest-table-version",
            table.latestVersion)
        : Map.of("metadata", metadata);
  }
}
