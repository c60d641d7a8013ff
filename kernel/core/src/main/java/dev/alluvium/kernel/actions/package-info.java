/** What the log records about a table and its commits. */
@NullMarked
package dev.alluvium.kernel.actions;

import org.jspecify.annotations.NullMarked;
