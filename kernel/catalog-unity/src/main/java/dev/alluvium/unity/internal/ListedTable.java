package dev.alluvium.unity.internal;

import dev.alluvium.catalog.MetastoreException;
import dev.alluvium.catalog.MetastoreException.Reason;
import dev.alluvium.catalog.TableEntry;
import dev.alluvium.kernel.engine.Location;
import io.unitycatalog.client.model.DataSourceFormat;
import io.unitycatalog.client.model.TableInfo;
import io.unitycatalog.client.model.TableType;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import java.util.UUID;
import java.util.stream.Stream;

/**
 * A Delta table as Unity lists it. What an entry holds beyond its location is kept among Unity's
 * properties, and never reaches the log.
 */
record ListedTable(UUID id, Location location, boolean managed, Map<String, String> properties) {
  private static final String OPTION = "alluvium.entry.option.";
  private static final String OWNS_FILES = "alluvium.entry.ownsFiles";

  static ListedTable of(String fullName, TableInfo info) {
    if (info.getDataSourceFormat() != DataSourceFormat.DELTA || info.getStorageLocation() == null) {
      throw new MetastoreException(
          Reason.NOT_DELTA,
          "%s is no Delta table: Unity Catalog lists it with the type %s and the format %s. Read it with another engine."
              .formatted(fullName, info.getTableType(), info.getDataSourceFormat()));
    }
    return new ListedTable(
        UUID.fromString(info.getTableId()),
        locationOf(info.getStorageLocation()),
        info.getTableType() == TableType.MANAGED,
        Objects.requireNonNullElse(info.getProperties(), Map.of()));
  }

  /** Unity keeps locations as escaped URIs. */
  static Location locationOf(String uri) {
    return Location.of("/").resolve(uri);
  }

  static Map<String, String> propertiesOf(Map<String, String> options, boolean ownsFiles) {
    Map<String, String> properties = new HashMap<>();
    options.forEach((key, value) -> properties.put(OPTION + key, value));
    if (ownsFiles) {
      properties.put(OWNS_FILES, "true");
    }
    return properties;
  }

  /** The properties that {@link #propertiesOf} made. */
  Map<String, String> entryProperties() {
    Map<String, String> own = new HashMap<>(properties);
    own.keySet().removeIf(key -> !key.startsWith(OPTION) && !key.equals(OWNS_FILES));
    return own;
  }

  TableEntry.Delta entry() {
    Map<String, String> options = new HashMap<>();
    properties.forEach(
        (key, value) -> {
          if (key.startsWith(OPTION)) {
            options.put(key.substring(OPTION.length()), value);
          }
        });
    return new TableEntry.Delta(location, !managed && properties.containsKey(OWNS_FILES), options);
  }

  /** Older managed tables lack the feature, and are read from their files. */
  boolean ownsCommits() {
    return managed
        && Stream.of("catalogManaged", "catalogOwned-preview")
            .anyMatch(feature -> properties.containsKey("delta.feature." + feature));
  }
}
