package dev.alluvium.unity.internal;

import dev.alluvium.catalog.MetastoreException;
import dev.alluvium.catalog.MetastoreException.Reason;
import dev.alluvium.catalog.TableEntry;
import dev.alluvium.catalog.TableName;
import dev.alluvium.kernel.actions.Metadata;
import io.unitycatalog.client.api.TablesApi;
import io.unitycatalog.client.delta.api.DeltaTablesApi;
import io.unitycatalog.client.delta.model.DeltaRenameTableRequest;
import io.unitycatalog.client.model.CreateTable;
import io.unitycatalog.client.model.DataSourceFormat;
import io.unitycatalog.client.model.ListTablesResponse;
import io.unitycatalog.client.model.TableInfo;
import io.unitycatalog.client.model.TableType;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Unity's list of tables. */
record Tables(UnityClient client) {
  /** Unity works these out from the log, and clients must not send or remove them. */
  private static final Pattern DERIVED =
      Pattern.compile(
          "delta\\.(min(Reader|Writer)Version|feature\\..*|clusteringColumns"
              + "|rowTracking\\.rowIdHighWaterMark|lastUpdateVersion|lastCommitTimestamp)");

  List<String> names(String schema) {
    List<String> names = new ArrayList<>();
    String next = null;
    do {
      String token = next;
      ListTablesResponse page =
          client.ask(
              "list the tables of " + client.fullName(schema),
              api -> new TablesApi(api).listTables(client.catalog(), schema, null, token));
      Stream.ofNullable(page.getTables())
          .flatMap(List::stream)
          .forEach(table -> names.add(table.getName()));
      next = page.getNextPageToken();
    } while (next != null && !next.isEmpty());
    return names;
  }

  Optional<ListedTable> find(TableName name) {
    if (!UnityClient.isName(name.database()) || !UnityClient.isName(name.table())) {
      return Optional.empty();
    }
    String full = client.fullName(name);
    try {
      TableInfo info =
          client.ask("look up " + full, api -> new TablesApi(api).getTable(full, null, null));
      return Optional.of(ListedTable.of(full, info));
    } catch (UnityFailure e) {
      if (e.isNotFound()) {
        return Optional.empty();
      }
      throw e;
    }
  }

  ListedTable require(TableName name) {
    return find(name).orElseThrow(() -> MetastoreException.tableNotFound(name));
  }

  void createExternal(TableName name, TableEntry.Delta entry, Metadata metadata) {
    Map<String, String> properties = copied(metadata);
    properties.putAll(ListedTable.propertiesOf(entry.options(), entry.ownsFiles()));
    CreateTable request =
        new CreateTable()
            .catalogName(client.catalog())
            .schemaName(name.database())
            .name(name.table())
            .tableType(TableType.EXTERNAL)
            .dataSourceFormat(DataSourceFormat.DELTA)
            .storageLocation(entry.location().toUri())
            .columns(Columns.asList(client.json(), metadata))
            .comment(metadata.description())
            .properties(properties);
    client.change(
        "create " + client.fullName(name), api -> new TablesApi(api).createTable(request));
  }

  /** A managed table's commits have brought Unity's copy of its metadata up to date already. */
  void replace(TableName name, TableEntry.Delta entry, Metadata metadata) {
    ListedTable table = require(name);
    if (!table.location().equals(entry.location())) {
      throw new MetastoreException(
          Reason.UNSUPPORTED,
          "Unity Catalog cannot move %s. Drop it, and create it at the new path."
              .formatted(client.fullName(name)));
    }
    TableUpdates updates = new TableUpdates(client, name, table.id());
    Map<String, String> before = table.entryProperties();
    Map<String, String> after =
        ListedTable.propertiesOf(entry.options(), entry.ownsFiles() && !table.managed());
    if (!table.managed()) {
      // Other properties that the log lacks may have been set in Unity alone, and stay.
      table.properties().entrySet().stream()
          .filter(p -> p.getKey().startsWith("delta.") && !DERIVED.matcher(p.getKey()).matches())
          .forEach(p -> before.put(p.getKey(), p.getValue()));
      after.putAll(copied(metadata));
      updates.columns(metadata);
      if (metadata.description() != null) {
        updates.comment(metadata);
      }
    }
    updates.properties(before, after).send("alter " + client.fullName(name));
  }

  void rename(TableName name, String newName) {
    require(name);
    DeltaRenameTableRequest request = new DeltaRenameTableRequest().newName(newName);
    client.change(
        "rename " + client.fullName(name),
        api ->
            new DeltaTablesApi(api)
                .renameTableWithHttpInfo(client.catalog(), name.database(), name.table(), request));
  }

  void drop(TableName name) {
    require(name);
    String full = client.fullName(name);
    client.change("drop " + full, api -> new TablesApi(api).deleteTable(full));
  }

  private static Map<String, String> copied(Metadata metadata) {
    Map<String, String> properties = new HashMap<>(metadata.properties());
    properties.keySet().removeIf(key -> DERIVED.matcher(key).matches());
    return properties;
  }
}
