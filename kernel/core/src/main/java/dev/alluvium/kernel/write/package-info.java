/** Writing: transactions, and the writers of their data files. */
@NullMarked
package dev.alluvium.kernel.write;

import org.jspecify.annotations.NullMarked;
