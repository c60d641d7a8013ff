package dev.alluvium.kernel.internal.actions;

import org.jspecify.annotations.Nullable;

/** The {@code txn} action. */
public record AppVersion(String appId, long version, @Nullable Long lastUpdated) {}
