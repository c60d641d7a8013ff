package dev.alluvium.standin;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.alluvium.standin.Refusal.Kind;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.UUID;
import java.util.function.BiFunction;

/** The one catalog's schemas and tables, and the calls of {@code all.yaml} on them. */
final class Catalog {
  private static final int PAGE_SIZE = 20;

  private final NavigableMap<String, Schema> schemas = new TreeMap<>();

  private record Schema(ObjectNode info, NavigableMap<String, Table> tables) {}

  NavigableMap<String, Table> tables(String catalog, String schema) {
    return schema(catalog, schema).tables();
  }

  Table table(String catalog, String schema, String name) {
    Table table = tables(catalog, schema).get(name);
    if (table == null) {
      throw new Refusal(Kind.TABLE_NOT_FOUND, "Table not found: " + name);
    }
    return table;
  }

  void checkFree(String catalog, String schema, String name) {
    checkName(name);
    if (tables(catalog, schema).containsKey(name)) {
      throw new Refusal(Kind.TABLE_ALREADY_EXISTS, "Table already exists: " + name);
    }
  }

  Object serve(Call call) {
    String[] name = call.part(1).split("\\.", -1);
    JsonNode body = call.body();
    return switch (call.route(1)) {
      case "GET schemas" -> {
        checkCatalog(call.query("catalog_name"));
        yield page("schemas", schemas, call, (key, schema) -> schema.info());
      }
      case "POST schemas" -> createSchema((ObjectNode) body);
      case "GET schemas/*" -> schema(name[0], name[1]).info();
      case "PATCH schemas/*" -> {
        ObjectNode info = schema(name[0], name[1]).info();
        if (body.hasNonNull("comment")) {
          info.set("comment", body.get("comment"));
        }
        yield body.path("properties").isEmpty()
            ? info
            : info.set("properties", body.get("properties"));
      }
      case "DELETE schemas/*" -> {
        if (!tables(name[0], name[1]).isEmpty()) {
          throw new Refusal(Kind.FAILED_PRECONDITION, "Cannot delete schema with tables");
        }
        schemas.remove(name[1]);
        yield Map.of();
      }
      case "GET tables" ->
          page(
              "tables",
              tables(call.query("catalog_name"), call.query("schema_name")),
              call,
              Catalog::info);
      case "POST tables" -> createExternal(body);
      case "GET tables/*" -> info(name[2], table(name[0], name[1], name[2]));
      case "DELETE tables/*" -> {
        table(name[0], name[1], name[2]);
        tables(name[0], name[1]).remove(name[2]);
        yield Map.of();
      }
      default -> throw new Refusal(Kind.UNIMPLEMENTED, call.route(1));
    };
  }

  ObjectNode createSchema(ObjectNode request) {
    String name = request.path("name").asText();
    checkName(name);
    checkCatalog(request.path("catalog_name").asText());
    if (schemas.putIfAbsent(name, new Schema(request, new TreeMap<>())) != null) {
      throw new Refusal(Kind.SCHEMA_ALREADY_EXISTS, "Schema already exists: " + name);
    }
    return request;
  }

  private Object createExternal(JsonNode request) {
    Refusal.requireFields(
        request, "table_type", "data_source_format", "columns", "storage_location");
    String catalog = request.path("catalog_name").asText();
    String schema = request.path("schema_name").asText();
    String name = request.path("name").asText();
    checkFree(catalog, schema, name);
    String location = request.path("storage_location").asText();
    Refusal.require(!location.contains(" "), "Unsupported path: " + location);
    Table table =
        new Table(
            UUID.randomUUID().toString(),
            location,
            false,
            request.path("data_source_format").asText());
    for (JsonNode column : request.path("columns")) {
      Refusal.requireFields(column, "name", "type_name", "type_text", "type_json", "position");
      table.columns.add(column.path("name").asText());
    }
    table.setProperties(request.path("properties"));
    tables(catalog, schema).put(name, table);
    return info(name, table);
  }

  private Schema schema(String catalog, String name) {
    checkCatalog(catalog);
    Schema schema = schemas.get(name);
    if (schema == null) {
      throw new Refusal(Kind.SCHEMA_NOT_FOUND, "Schema not found: " + name);
    }
    return schema;
  }

  private static Object info(String name, Table table) {
    return Map.of(
        "name", name,
        "table_id", table.id,
        "table_type", table.managed ? "MANAGED" : "EXTERNAL",
        "data_source_format", table.format,
        "storage_location", table.location,
        "properties", table.properties);
  }

  private static <T> Object page(
      String key, NavigableMap<String, T> all, Call call, BiFunction<String, T, Object> info) {
    List<Map.Entry<String, T>> page =
        all.tailMap(call.query("page_token"), false).entrySet().stream().limit(PAGE_SIZE).toList();
    List<Object> items = page.stream().map(e -> info.apply(e.getKey(), e.getValue())).toList();
    return page.size() < PAGE_SIZE
        ? Map.of(key, items)
        : Map.of(key, items, "next_page_token", page.get(PAGE_SIZE - 1).getKey());
  }

  private static void checkCatalog(String name) {
    if (!name.equals(UnityStandIn.CATALOG)) {
      throw new Refusal(Kind.CATALOG_NOT_FOUND, "Catalog not found: " + name);
    }
  }

  private static void checkName(String name) {
    Refusal.require(name.matches("[a-zA-Z0-9_@-]{1,255}"), "Invalid name: " + name);
  }
}
