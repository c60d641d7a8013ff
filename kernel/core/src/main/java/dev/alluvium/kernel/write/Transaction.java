package dev.alluvium.kernel.write;

/**
 * One atomic commit being put together, by one thread at a time. Nothing reaches the log before
 * {@link #commit}; to abandon a transaction, drop it.
 */
public interface Transaction {
  /** How to write data files for the table as this transaction leaves it. */
  WriteSpec writeSpec();

  /**
   * Adds a file. It may come from the spec of an earlier version, if the table has since changed
   * only in ways that leave the file valid; else this fails with {@code SCHEMA_CHANGED} or {@code
   * TABLE_REPLACED}.
   */
  void add(WrittenFile file);

  /**
   * Records an application's progress. The commit fails with {@code CONFLICT} if any commit since
   * this transaction's snapshot has recorded the same application, so what the caller read from
   * {@code Snapshot.appVersion} still holds when this one lands.
   */
  void setAppVersion(String appId, long version);

  /**
   * Makes the commit idempotent: as {@link #setAppVersion}, but if the table has this version of
   * the application or a later one, nothing is committed and the result is {@code AlreadyApplied}.
   */
  void once(String appId, long version);

  /** Adds an entry to the commit's {@code commitInfo}, which the table's history shows. */
  void annotate(String key, String value);

  /**
   * Commits, moving on to the next version whenever another writer was first and did nothing that
   * conflicts. On {@code COMMIT_UNKNOWN} the commit may have landed; on any other failure it has
   * not.
   */
  CommitResult commit();
}
