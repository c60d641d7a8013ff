/** A Delta table on the right of a lookup join. */
@NullMarked
package dev.alluvium.sql.internal.lookup;

import org.jspecify.annotations.NullMarked;
