/** What the source, the sink and the lookup share. */
@NullMarked
package dev.alluvium.flink;

import org.jspecify.annotations.NullMarked;
