package dev.alluvium.flink;

import dev.alluvium.catalog.TableName;
import dev.alluvium.kernel.errors.DeltaException;
import dev.alluvium.kernel.errors.ErrorCode;
import java.io.Serializable;
import java.util.Arrays;
import java.util.Map;

/**
 * A table by its name in a catalog. It travels in the job graph, and never into state.
 *
 * @param catalogType a {@code catalog-type} of the SQL catalog, such as {@code unity}
 * @param catalogOptions that type's options, {@code warehouse}, and storage options. They may hold
 *     secrets.
 * @param catalog the catalog's name, as {@code CREATE CATALOG} would give it
 */
public record NamedTable(
    String catalogType, Map<String, String> catalogOptions, String catalog, TableName name)
    implements Serializable {
  public NamedTable {
    catalogOptions = Map.copyOf(catalogOptions);
  }

  /** For a full name such as {@code main.sales.orders}, whose parts hold no dot. */
  public static NamedTable of(
      String catalogType, Map<String, String> catalogOptions, String fullName) {
    String[] parts = fullName.split("\\.", -1);
    if (parts.length != 3 || Arrays.asList(parts).contains("")) {
      throw new DeltaException(
          ErrorCode.INVALID_ARGUMENT,
          "'%s' is no full table name. Give it as catalog.database.table.".formatted(fullName));
    }
    return new NamedTable(catalogType, catalogOptions, parts[0], new TableName(parts[1], parts[2]));
  }

  /** The full name, without the options. */
  @Override
  public String toString() {
    return catalog + "." + name;
  }
}
