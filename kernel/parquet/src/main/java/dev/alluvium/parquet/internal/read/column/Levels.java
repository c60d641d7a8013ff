package dev.alluvium.parquet.internal.read.column;

import dev.alluvium.parquet.internal.read.file.StoredField;
import dev.alluvium.parquet.internal.read.file.Unreadable;
import org.jspecify.annotations.Nullable;

/** A leaf's levels for one batch, which give the nulls and offsets of every column above it. */
final class Levels {
  final LevelBuffer repetitions;
  final LevelBuffer definitions;
  private final int maxRepetition;

  Levels(StoredField leaf) {
    repetitions = new LevelBuffer(leaf.repetition());
    definitions = new LevelBuffer(leaf.definition());
    maxRepetition = leaf.repetition();
  }

  void clear() {
    repetitions.clear();
    definitions.clear();
  }

  /** Whether it is plain, without a look at each entry, that none reaches this definition level. */
  boolean allBelow(int definition) {
    return definitions.uniform() != LevelBuffer.MIXED && definitions.uniform() < definition;
  }

  /**
   * The null bitmap of a column that is present from this definition level; null if it is empty.
   */
  long @Nullable [] nulls(Nesting nesting, int definition, int slots) {
    if (definition == nesting.definition() || definitions.uniform() >= definition) {
      return null;
    }
    long[] nulls = new long[(slots + 63) >>> 6];
    int[] defined = definitions.array();
    long any = 0;
    if (maxRepetition == 0) {
      for (int start = 0; start < slots; start += Long.SIZE) {
        long word = 0;
        for (int i = Math.min(slots, start + Long.SIZE) - 1; i >= start; i--) {
          word = (word << 1) | ((defined[i] - definition) >>> 31);
        }
        nulls[start >>> 6] = word;
        any |= word;
      }
      return any == 0 ? null : nulls;
    }
    int[] repeated = repetitions.array();
    int slot = 0;
    for (int i = 0; i < definitions.size(); i++) {
      if (defined[i] >= nesting.definition() && repeated[i] <= nesting.repetition()) {
        checkSlots(slot < slots);
        long bit = (long) ((defined[i] - definition) >>> 31) << slot;
        nulls[slot++ >>> 6] |= bit;
        any |= bit;
      }
    }
    checkSlots(slot == slots);
    return any == 0 ? null : nulls;
  }

  /** Where the elements of each slot start, and lastly where they all end. */
  int[] offsets(Nesting outer, Nesting inner, int slots) {
    int[] offsets = new int[slots + 1];
    if (allBelow(inner.definition())) {
      return offsets;
    }
    int[] defined = definitions.array();
    int[] repeated = repetitions.array();
    int slot = 0;
    int elements = 0;
    for (int i = 0; i < definitions.size(); i++) {
      if (defined[i] >= outer.definition() && repeated[i] <= outer.repetition()) {
        checkSlots(slot < slots);
        offsets[slot++] = elements;
      }
      if (defined[i] >= inner.definition() && repeated[i] <= inner.repetition()) {
        elements++;
      }
    }
    checkSlots(slot == slots);
    offsets[slots] = elements;
    return offsets;
  }

  static void checkSlots(boolean agree) {
    if (!agree) {
      throw Unreadable.damaged("the leaves of a nested column disagree on its size");
    }
  }
}
