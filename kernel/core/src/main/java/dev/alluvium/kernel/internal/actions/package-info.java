/** The log's actions as records, and their mapping to and from columns. */
@NullMarked
package dev.alluvium.kernel.internal.actions;

import org.jspecify.annotations.NullMarked;
