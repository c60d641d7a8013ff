package dev.alluvium.kernel.internal.actions;

/** The {@code sidecar} action of a V2 checkpoint. */
public record Sidecar(String path, long sizeInBytes, long modificationTime) {}
