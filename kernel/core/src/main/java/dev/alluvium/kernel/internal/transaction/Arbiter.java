package dev.alluvium.kernel.internal.transaction;

import dev.alluvium.kernel.commit.LogOwner;
import dev.alluvium.kernel.errors.DeltaException;
import dev.alluvium.kernel.internal.log.TableLog;
import dev.alluvium.kernel.internal.log.TableState;

/** One commit's way to whoever decides which commit becomes each version. */
interface Arbiter {
  static Arbiter of(TableLog log) {
    LogOwner owner = log.owner();
    return owner == null
        ? new FileSystemArbiter(log.engine(), log.root())
        : new CatalogArbiter(log, owner);
  }

  /** False if the version is taken, perhaps by an earlier offer of this same commit. */
  boolean propose(Offer offer);

  /** Whether the last {@link #propose}, which ended in this failure, certainly had no effect. */
  boolean hadNoEffect(DeltaException failure);

  /**
   * Throws {@code COMMIT_UNKNOWN} unless the commit that won after this state is part of the table.
   */
  void confirm(TableState previous);
}
