package dev.alluvium.kernel.actions;

import java.util.Collections;
import java.util.Set;
import java.util.TreeSet;

/**
 * What readers and writers of a table must support.
 *
 * @param readerFeatures empty below reader version 3
 * @param writerFeatures empty below writer version 7
 */
public record Protocol(
    int minReaderVersion,
    int minWriterVersion,
    Set<String> readerFeatures,
    Set<String> writerFeatures) {
  public Protocol {
    readerFeatures = Collections.unmodifiableSet(new TreeSet<>(readerFeatures));
    writerFeatures = Collections.unmodifiableSet(new TreeSet<>(writerFeatures));
  }
}
