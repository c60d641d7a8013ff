/** Decodes the values of pages into arrays, with one class for each physical type. */
@NullMarked
package dev.alluvium.parquet.internal.read.values;

import org.jspecify.annotations.NullMarked;
