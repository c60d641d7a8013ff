/** The schema model and its JSON form. */
@NullMarked
package dev.alluvium.kernel.types;

import org.jspecify.annotations.NullMarked;
