/** Reads splits on a fetcher thread, and emits their rows on the task's thread. */
@NullMarked
package dev.alluvium.flink.internal.source.reader;

import org.jspecify.annotations.NullMarked;
