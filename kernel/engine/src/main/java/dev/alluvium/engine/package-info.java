/** The default engine, and the seam through which it finds stores. */
@NullMarked
package dev.alluvium.engine;

import org.jspecify.annotations.NullMarked;
