package dev.alluvium.kernel.internal.transaction;

import dev.alluvium.kernel.actions.Metadata;
import dev.alluvium.kernel.data.Cursor;
import dev.alluvium.kernel.internal.actions.AddFile;
import dev.alluvium.kernel.internal.actions.DomainMetadata;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;

/**
 * A commit that exchanges a table's files, worked out for one particular version.
 *
 * @param description the operation, its parameters and its metrics, for the history
 * @param metadata as the commit leaves it
 * @param removed live files; it is opened each time that the commit is written
 * @param returned files that the table had before, which keep their row ids; opened likewise
 */
public record FileSwap(
    Description description,
    Metadata metadata,
    List<DomainMetadata> domains,
    boolean dataChange,
    Supplier<Cursor<AddFile>> removed,
    Supplier<Cursor<AddFile>> returned,
    List<NewFile> created) {

  /** An entry of the table's history. */
  public record Description(
      String operation, Map<String, String> parameters, Map<String, String> metrics) {}

  /** A file that no version has had, and the number of its physical rows. */
  public record NewFile(AddFile add, long rows) {}
}
