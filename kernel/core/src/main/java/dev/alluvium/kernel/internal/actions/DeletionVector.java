package dev.alluvium.kernel.internal.actions;

import org.jspecify.annotations.Nullable;

/**
 * Where a file's deleted rows are stored.
 *
 * @param storageType {@code u} for a path from a UUID, {@code p} for an absolute one, {@code i} for
 *     inline
 */
public record DeletionVector(
    String storageType,
    String pathOrInlineDv,
    @Nullable Integer offset,
    int sizeInBytes,
    long cardinality) {

  /** With the path of the data file, the identity of a logical file. */
  public String uniqueId() {
    return storageType + pathOrInlineDv + (offset == null ? "" : "@" + offset);
  }
}
