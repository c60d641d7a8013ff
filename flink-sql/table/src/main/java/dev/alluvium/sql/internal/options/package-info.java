/** Table options: their spellings, their values, and the errors for wrong ones. */
@NullMarked
package dev.alluvium.sql.internal.options;

import org.jspecify.annotations.NullMarked;
