package dev.alluvium.kernel.actions;

import java.time.Instant;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * One entry of a table's history.
 *
 * @param timestamp the time by which time travel finds this version
 * @param info the commit's {@code commitInfo}, as JSON values: null, Boolean, Long, BigDecimal,
 *     String, and Lists and Maps of them
 * @param appVersions the application versions that this commit recorded
 */
public record CommitSummary(
    long version,
    Instant timestamp,
    Map<String, @Nullable Object> info,
    Map<String, Long> appVersions) {
  /** Such as {@code WRITE} or {@code OPTIMIZE}. */
  public Optional<String> operation() {
    return Optional.ofNullable(info.get("operation")).map(Object::toString);
  }
}
