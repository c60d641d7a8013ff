package dev.alluvium.kernel.internal.actions;

import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The {@code cdc} action. */
public record ChangeFile(String path, Map<String, @Nullable String> partitionValues, long size) {}
