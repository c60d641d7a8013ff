/** Scans: from the log's files to logical rows. */
@NullMarked
package dev.alluvium.kernel.internal.read;

import org.jspecify.annotations.NullMarked;
