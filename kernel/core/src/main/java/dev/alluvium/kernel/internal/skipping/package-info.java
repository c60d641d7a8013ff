/** Rewrites conditions on rows into conditions on partition values and statistics. */
@NullMarked
package dev.alluvium.kernel.internal.skipping;

import org.jspecify.annotations.NullMarked;
