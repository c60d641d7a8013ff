/** The kernel's exceptions and their stable codes. */
@NullMarked
package dev.alluvium.kernel.errors;

import org.jspecify.annotations.NullMarked;
