/** Puts the enumerator and the readers together. */
@NullMarked
package dev.alluvium.flink.internal.source.planned;

import org.jspecify.annotations.NullMarked;
