package dev.alluvium.kernel.engine;

import dev.alluvium.kernel.data.Batch;
import dev.alluvium.kernel.data.Selection;
import dev.alluvium.kernel.expressions.Condition;
import dev.alluvium.kernel.types.StructType;

/** Evaluates conditions on batches. */
public interface Evaluator {
  /**
   * Prepares a condition for batches of this schema. Both sides of a comparison must have the same
   * type. Other types, an unknown column, an untranslated part or a kind of condition that the
   * evaluator does not know are {@code INVALID_ARGUMENT}.
   */
  RowFilter compile(Condition condition, StructType input);

  /** A compiled condition. It is thread-safe. */
  @FunctionalInterface
  interface RowFilter {
    /** Those of the batch's selected rows for which the condition is true. */
    Selection apply(Batch batch);
  }
}
