/** Deletion vectors: sets of row indexes, and their stored form. */
@NullMarked
package dev.alluvium.kernel.internal.deletion;

import org.jspecify.annotations.NullMarked;
