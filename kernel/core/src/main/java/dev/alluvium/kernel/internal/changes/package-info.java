/** Follows the log, and turns each commit into the rows that it changed. */
@NullMarked
package dev.alluvium.kernel.internal.changes;

import org.jspecify.annotations.NullMarked;
