package dev.alluvium.kernel.internal.actions;

import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The {@code remove} action. Old writers leave out the partition values and the size.
 *
 * @param path a URI exactly as the log spells it
 */
public record RemoveFile(
    String path,
    @Nullable Long deletionTimestamp,
    boolean dataChange,
    @Nullable Map<String, @Nullable String> partitionValues,
    @Nullable Long size,
    @Nullable DeletionVector deletionVector,
    @Nullable Long baseRowId,
    @Nullable Long defaultRowCommitVersion) {}
