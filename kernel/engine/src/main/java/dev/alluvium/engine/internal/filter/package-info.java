/** Conditions evaluated a column at a time. */
@NullMarked
package dev.alluvium.engine.internal.filter;

import org.jspecify.annotations.NullMarked;
