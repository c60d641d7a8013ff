/** How the source, the sink and the lookup name a table in a catalog. */
@NullMarked
package dev.alluvium.flink;

import org.jspecify.annotations.NullMarked;
