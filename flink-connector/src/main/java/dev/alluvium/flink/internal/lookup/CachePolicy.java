package dev.alluvium.flink.internal.lookup;

import dev.alluvium.flink.lookup.CacheMode;
import java.io.Serializable;
import java.time.Duration;

/** What a cache holds, in how many bytes, and for how long. */
public record CachePolicy(
    CacheMode mode, long bytes, Duration refreshInterval, Duration retryTimeout)
    implements Serializable {
  /** Stands for a size that the user left open. */
  public static final long SHARE_OF_HEAP = -1;
}
