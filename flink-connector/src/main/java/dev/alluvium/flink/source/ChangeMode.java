package dev.alluvium.flink.source;

/**
 * What a source does at a commit that removes rows: a delete, update, merge, overwrite or restore.
 * In every mode, compaction and changes of properties emit nothing.
 */
public enum ChangeMode {
  /** Fails before any row of that commit is emitted. */
  FAIL,
  /** Passes over commits that only remove rows, and fails at the others. */
  SKIP_DELETES,
  /** Passes over the whole commit, the rows that it adds included. */
  SKIP,
  /** Emits the files that the commit adds, so rows that it only copied repeat. */
  RE_EMIT,
  /**
   * Emits each commit's old rows as {@code DELETE} and then its new rows as {@code INSERT}, in the
   * order of the commits. The stream folds to the table at every version.
   */
  CHANGELOG,
  /**
   * Emits each change as an {@code INSERT}, in no particular order. The metadata columns tell its
   * type and version.
   */
  FEED
}
