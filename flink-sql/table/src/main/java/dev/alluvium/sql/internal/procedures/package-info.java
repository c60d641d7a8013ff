/** The procedures of the catalog. */
@NullMarked
package dev.alluvium.sql.internal.procedures;

import org.jspecify.annotations.NullMarked;
