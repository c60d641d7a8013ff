/** Optimize, vacuum and restore. */
@NullMarked
package dev.alluvium.kernel.internal.maintenance;

import org.jspecify.annotations.NullMarked;
