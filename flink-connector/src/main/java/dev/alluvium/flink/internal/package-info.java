/** How every part of the connector reaches a table. */
@NullMarked
package dev.alluvium.flink.internal;

import org.jspecify.annotations.NullMarked;
