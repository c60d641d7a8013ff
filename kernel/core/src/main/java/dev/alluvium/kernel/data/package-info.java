/** Immutable batches of columns, their builders, and the cursor that every stream is. */
@NullMarked
package dev.alluvium.kernel.data;

import org.jspecify.annotations.NullMarked;
