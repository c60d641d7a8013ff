/** The files of the log: their names, their listing, and the table state that they add up to. */
@NullMarked
package dev.alluvium.kernel.internal.log;

import org.jspecify.annotations.NullMarked;
