package dev.alluvium.testkit;

import dev.alluvium.kernel.commit.CommitOutcome;
import dev.alluvium.kernel.commit.LogOwner;
import dev.alluvium.kernel.commit.LogTail;
import dev.alluvium.kernel.commit.Proposal;
import dev.alluvium.kernel.commit.RatifiedCommit;
import dev.alluvium.kernel.commit.RestrictedWork;
import dev.alluvium.kernel.errors.DeltaException;
import dev.alluvium.kernel.errors.ErrorCode;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;

/** The catalog of one catalog-managed table, in memory. It permits nothing until it is told to. */
public final class InMemoryLogOwner implements LogOwner {
  private final int maxUnpublished;
  private final List<RatifiedCommit> unpublished = new ArrayList<>();
  private final Set<RestrictedWork> permitted = EnumSet.noneOf(RestrictedWork.class);
  private long latest = -1;
  private boolean dropped;

  /** It ratifies nothing more while it holds this many unpublished commits. */
  public InMemoryLogOwner(int maxUnpublished) {
    this.maxUnpublished = maxUnpublished;
  }

  public synchronized void permit(RestrictedWork work) {
    permitted.add(work);
  }

  public synchronized void drop() {
    dropped = true;
  }

  @Override
  public synchronized LogTail tail() {
    if (dropped) {
      throw gone();
    }
    return new LogTail(latest, unpublished);
  }

  @Override
  public synchronized CommitOutcome ratify(Proposal proposal) {
    if (dropped) {
      return new CommitOutcome.Refused(gone());
    }
    if (proposal.version() <= latest) {
      return new CommitOutcome.Lost();
    }
    if (proposal.version() > latest + 1) {
      return new CommitOutcome.Refused(
          new DeltaException(
              ErrorCode.INVALID_ARGUMENT, "The next version is %s.".formatted(latest + 1)));
    }
    if (unpublished.size() >= maxUnpublished) {
      return new CommitOutcome.Backlogged();
    }
    if (++latest > 0) {
      unpublished.add(new RatifiedCommit(latest, proposal.file()));
    }
    return new CommitOutcome.Won();
  }

  @Override
  public synchronized void published(long version) {
    unpublished.removeIf(commit -> commit.version() <= version);
  }

  @Override
  public synchronized boolean permits(RestrictedWork work) {
    return permitted.contains(work);
  }

  private static DeltaException gone() {
    return new DeltaException(ErrorCode.TABLE_NOT_FOUND, "The table was dropped from its catalog.");
  }
}
