/** The Table API, put together from the log, the read path and the write path. */
@NullMarked
package dev.alluvium.kernel.internal.table;

import org.jspecify.annotations.NullMarked;
