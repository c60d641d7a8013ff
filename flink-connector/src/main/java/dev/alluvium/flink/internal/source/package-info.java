/** What the source's enumerator and readers share: the plan, the splits and the events. */
@NullMarked
package dev.alluvium.flink.internal.source;

import org.jspecify.annotations.NullMarked;
