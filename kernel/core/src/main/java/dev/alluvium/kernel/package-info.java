/** The way into the Table API: tables and their snapshots. */
@NullMarked
package dev.alluvium.kernel;

import org.jspecify.annotations.NullMarked;
