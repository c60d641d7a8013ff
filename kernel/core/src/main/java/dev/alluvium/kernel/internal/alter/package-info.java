/** Makes and changes a table's metadata and protocol, and refuses what would not be valid. */
@NullMarked
package dev.alluvium.kernel.internal.alter;

import org.jspecify.annotations.NullMarked;
