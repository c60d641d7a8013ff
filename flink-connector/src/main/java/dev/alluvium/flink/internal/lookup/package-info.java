/** The cache behind a lookup. */
@NullMarked
package dev.alluvium.flink.internal.lookup;

import org.jspecify.annotations.NullMarked;
