/** What the source and the sink share. */
@NullMarked
package dev.alluvium.flink.internal;

import org.jspecify.annotations.NullMarked;
