package dev.alluvium.parquet.internal.read.column;

import dev.alluvium.parquet.internal.read.file.StoredField;

/**
 * Where a column has its slots: one for each row, or for each element of the nearest array or map
 * around it. An entry of any leaf below the column starts a slot if it is defined at least this far
 * and repeats no deeper than this.
 */
record Nesting(int definition, int repetition) {
  static final Nesting ROWS = new Nesting(0, 0);

  /**
   * 1 if an entry with these levels starts a slot, else 0. Found without a branch to mispredict.
   */
  int slotsAt(int defined, int repeated) {
    return ((definition - 1 - defined) & (repeated - repetition - 1)) >>> 31;
  }

  static Nesting inside(StoredField repeated) {
    return new Nesting(repeated.definition(), repeated.repetition());
  }
}
