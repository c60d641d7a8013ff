/** The sink's writers and its commit operator. */
@NullMarked
package dev.alluvium.flink.internal.sink;

import org.jspecify.annotations.NullMarked;
