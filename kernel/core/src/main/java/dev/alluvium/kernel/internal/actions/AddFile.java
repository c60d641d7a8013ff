package dev.alluvium.kernel.internal.actions;

import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The {@code add} action.
 *
 * @param path a URI exactly as the log spells it
 * @param partitionValues by physical column name
 * @param stats JSON; null if absent or not asked for
 */
public record AddFile(
    String path,
    Map<String, @Nullable String> partitionValues,
    long size,
    long modificationTime,
    boolean dataChange,
    @Nullable String stats,
    Map<String, @Nullable String> tags,
    @Nullable DeletionVector deletionVector,
    @Nullable Long baseRowId,
    @Nullable Long defaultRowCommitVersion,
    @Nullable String clusteringProvider) {}
