package dev.alluvium.kernel.write;

import java.util.Optional;

/**
 * Finds the rows that upserts replace in one share of a table's files, so that the commit need not.
 * It indexes each file once, on local disk. Data files never change, so neither the index nor a
 * hint can become wrong, whatever happens to the table. Use it on one thread at a time.
 */
public interface KeyLocator extends AutoCloseable {
  /**
   * Searches the latest version.
   *
   * @param keys a file that {@link WrittenFile#holdsKeys}
   * @return hints to add to the same transaction as the keys, in any order; empty if no file of
   *     this share may hold one of them. The commit searches whatever its hints leave out.
   */
  Optional<WrittenFile> locate(WrittenFile keys);

  /** Deletes the index. */
  @Override
  void close();
}
