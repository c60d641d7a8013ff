/** Deleting and updating rows by their position. */
@NullMarked
package dev.alluvium.flink.edit;

import org.jspecify.annotations.NullMarked;
