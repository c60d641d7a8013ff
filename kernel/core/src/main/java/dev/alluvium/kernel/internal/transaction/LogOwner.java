package dev.alluvium.kernel.internal.transaction;

import dev.alluvium.kernel.engine.Content;
import dev.alluvium.kernel.errors.DeltaException;
import dev.alluvium.kernel.internal.log.CommitFile;
import dev.alluvium.kernel.internal.log.TableState;
import java.util.Optional;

/** Whoever decides which commit becomes each version of one table. */
interface LogOwner {
  boolean hasTable();

  /** The latest state of the table that had the given one. */
  TableState latest(TableState known);

  /** The commit that became this version, unless there is none yet or it was cleaned up. */
  Optional<CommitFile> find(long version);

  /**
   * Offers a commit.
   *
   * @return false if the version is taken, perhaps by an earlier offer of this same commit
   * @throws DeltaException {@code UNSUPPORTED_FEATURE} if the offer was certainly refused; after
   *     any other failure the outcome is unknown
   */
  boolean propose(long version, Content body);

  /**
   * Throws {@code COMMIT_UNKNOWN} unless the commit that won after this state is part of the table.
   */
  void confirm(TableState previous);
}
