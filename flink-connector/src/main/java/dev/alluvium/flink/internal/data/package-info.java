/** Converts types and rows between Flink and the kernel. */
@NullMarked
package dev.alluvium.flink.internal.data;

import org.jspecify.annotations.NullMarked;
