/** Checkpoints, version checksums and log clean-up. */
@NullMarked
package dev.alluvium.kernel.internal.upkeep;

import org.jspecify.annotations.NullMarked;
