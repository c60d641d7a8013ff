package dev.alluvium.kernel.internal.actions;

/** The {@code domainMetadata} action. */
public record DomainMetadata(String domain, String configuration, boolean removed) {}
