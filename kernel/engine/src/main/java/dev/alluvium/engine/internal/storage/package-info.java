/** Local disk, and the choice of a store for each location. */
@NullMarked
package dev.alluvium.engine.internal.storage;

import org.jspecify.annotations.NullMarked;
