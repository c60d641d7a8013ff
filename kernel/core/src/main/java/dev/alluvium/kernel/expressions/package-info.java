/** Conditions on rows, and the values that they compare. */
@NullMarked
package dev.alluvium.kernel.expressions;

import org.jspecify.annotations.NullMarked;
