/** Builds columns of any depth from the levels and values of their leaves. */
@NullMarked
package dev.alluvium.parquet.internal.read.column;

import org.jspecify.annotations.NullMarked;
