/** Puts shredded variants back together, by the format's "Variant Shredding". */
@NullMarked
package dev.alluvium.parquet.internal.read.variant;

import org.jspecify.annotations.NullMarked;
