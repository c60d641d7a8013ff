/** What the reader and the writer of Parquet agree on. */
@NullMarked
package dev.alluvium.parquet.internal.limits;

import org.jspecify.annotations.NullMarked;
