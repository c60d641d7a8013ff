/** How Delta's types and Flink's correspond. */
@NullMarked
package dev.alluvium.flink.data;

import org.jspecify.annotations.NullMarked;
