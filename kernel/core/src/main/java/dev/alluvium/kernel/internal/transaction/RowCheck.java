package dev.alluvium.kernel.internal.transaction;

import dev.alluvium.kernel.actions.Metadata;
import dev.alluvium.kernel.data.Cursor;
import dev.alluvium.kernel.errors.DeltaException;
import dev.alluvium.kernel.errors.ErrorCode;
import dev.alluvium.kernel.expressions.Condition;
import dev.alluvium.kernel.internal.actions.AddFile;
import dev.alluvium.kernel.internal.features.TableProperty;
import dev.alluvium.kernel.write.TableChange;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/** Checks rows that are in data files already. */
final class RowCheck {
  private RowCheck() {}

  /** Whether a change may make rows invalid that were valid before it. */
  static boolean isNeededAfter(TableChange change, Metadata before, Metadata after) {
    if (change instanceof TableChange.SetNullable set) {
      return !set.nullable() && !before.equals(after);
    }
    return after.properties().entrySet().stream()
        .filter(property -> property.getKey().startsWith(TableProperty.CONSTRAINT_PREFIX))
        .anyMatch(rule -> !rule.getValue().equals(before.properties().get(rule.getKey())));
  }

  /** Refuses a table that holds a row that breaks one of its rules. */
  static void requireValid(TableFiles table) {
    try (Cursor<AddFile> files = table.live(Condition.TRUE)) {
      if (files.next() != null) {
        throw new DeltaException(
            ErrorCode.UNSUPPORTED_FEATURE,
            "A constraint or NOT NULL can be added only to an empty table. Add it with Spark.");
      }
    }
  }

  /** Refuses files that hold a row outside the scope. */
  static void requireInside(Scope scope, List<AddFile> files) {
    if (scope.followsFiles()) {
      Set<AddFile> inside = new HashSet<>(scope.among(files));
      for (AddFile file : files) {
        if (!inside.contains(file)) {
          throw outside(scope, file);
        }
      }
      return;
    }
    TableFiles.RowTest test = scope.table().test(scope.rows());
    for (AddFile file : files) {
      test.reader()
          .apply(file)
          .forEach(
              read -> {
                if (test.filter().apply(read.batch()).count() < read.batch().selection().count()) {
                  throw outside(scope, file);
                }
              });
    }
  }

  private static DeltaException outside(Scope scope, AddFile file) {
    return new DeltaException(
        ErrorCode.CONSTRAINT_VIOLATED,
        ("The overwrite replaces the rows where %s, but its file %s holds a row that does not match."
                + " Nothing was committed. Leave such rows out, or widen the condition.")
            .formatted(scope.rows(), file.path()));
  }
}
