/** The batch job that deletes or updates rows by their position. */
@NullMarked
package dev.alluvium.flink.internal.dml;

import org.jspecify.annotations.NullMarked;
