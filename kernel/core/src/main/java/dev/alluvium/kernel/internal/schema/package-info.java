/** How a table's logical columns are named and spelt in files and in the log. */
@NullMarked
package dev.alluvium.kernel.internal.schema;

import org.jspecify.annotations.NullMarked;
