package dev.alluvium.kernel.commit;

import dev.alluvium.kernel.errors.DeltaException;

/** A catalog's answer to a {@link Proposal}. */
public sealed interface CommitOutcome {
  /** The proposal is ratified. */
  record Won() implements CommitOutcome {}

  /** The version is taken, perhaps by an earlier proposal of this same file. */
  record Lost() implements CommitOutcome {}

  /**
   * The catalog holds all the unpublished commits it will. The kernel publishes, and asks again.
   */
  record Backlogged() implements CommitOutcome {}

  /**
   * This call certainly ratified nothing.
   *
   * @param reason what the commit fails with; for {@code STORAGE}, after more tries
   */
  record Refused(DeltaException reason) implements CommitOutcome {}
}
