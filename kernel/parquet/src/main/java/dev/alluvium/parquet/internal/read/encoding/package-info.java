/** The integer encodings that levels and values are stored in. */
@NullMarked
package dev.alluvium.parquet.internal.read.encoding;

import org.jspecify.annotations.NullMarked;
