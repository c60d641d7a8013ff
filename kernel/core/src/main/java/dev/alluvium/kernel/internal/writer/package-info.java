/** Turns rows into data files: partitions, file names, statistics and the bounds on memory. */
@NullMarked
package dev.alluvium.kernel.internal.writer;

import org.jspecify.annotations.NullMarked;
