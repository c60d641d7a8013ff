/** Turns stored values into the type that was asked for. */
@NullMarked
package dev.alluvium.parquet.internal.read.convert;

import org.jspecify.annotations.NullMarked;
