/** Parquet, a column at a time and with no Hadoop. */
@NullMarked
package dev.alluvium.parquet;

import org.jspecify.annotations.NullMarked;
