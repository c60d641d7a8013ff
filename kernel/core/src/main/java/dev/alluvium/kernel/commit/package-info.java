/** What a catalog implements to own the commits of a table. */
@NullMarked
package dev.alluvium.kernel.commit;

import org.jspecify.annotations.NullMarked;
