/** Finds the rows of a row group that statistics cannot rule out. */
@NullMarked
package dev.alluvium.parquet.internal.read.prune;

import org.jspecify.annotations.NullMarked;
