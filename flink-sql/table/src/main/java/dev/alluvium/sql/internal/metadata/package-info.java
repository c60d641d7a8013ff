/** What a table's log says of it, as tables: {@code $history} and its kin. */
@NullMarked
package dev.alluvium.sql.internal.metadata;

import org.jspecify.annotations.NullMarked;
