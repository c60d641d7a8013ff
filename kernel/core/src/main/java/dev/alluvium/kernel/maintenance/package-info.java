/** Optimize and vacuum, as work that can be spread over many processes. */
@NullMarked
package dev.alluvium.kernel.maintenance;

import org.jspecify.annotations.NullMarked;
