package dev.alluvium.kernel.write;

import dev.alluvium.kernel.data.Batch;
import java.util.function.IntPredicate;

/**
 * Turns a changelog into data files and files of the keys that it touches. Add all of them to an
 * {@link Operation#UPSERT} transaction, in the order that they were handed over: its commit removes
 * every older row with one of those keys. The last change of a key wins, so all changes of one key
 * must go through one writer.
 *
 * <p>A null key is refused at once. Rows are buffered, so one that breaks another rule of the table
 * may be refused by a later call, or be replaced before it is checked.
 */
public interface UpsertWriter extends DataWriter {
  /**
   * Takes the selected rows, in their order.
   *
   * @param deletes whether the row with that number deletes its key. Only the key of such a row is
   *     read.
   */
  void write(Batch rows, IntPredicate deletes);

  /** Each selected row replaces any with its key. */
  @Override
  default void write(Batch rows) {
    write(rows, row -> false);
  }
}
