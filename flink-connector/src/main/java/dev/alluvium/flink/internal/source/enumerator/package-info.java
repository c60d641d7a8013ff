/** Follows the log, and hands splits to the readers that ask. */
@NullMarked
package dev.alluvium.flink.internal.source.enumerator;

import org.jspecify.annotations.NullMarked;
