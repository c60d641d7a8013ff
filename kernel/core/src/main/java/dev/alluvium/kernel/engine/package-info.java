/** What a host implements: storage, JSON, Parquet and expressions. */
@NullMarked
package dev.alluvium.kernel.engine;

import org.jspecify.annotations.NullMarked;
