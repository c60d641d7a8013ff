package dev.alluvium.engine;

import java.util.ArrayList;
import java.util.List;

/**
 * An option that a {@link StorageProvider} reads. Spellings ignore case. One that ends in {@code *}
 * stands for all keys that start with the rest, and those reach the provider as they were typed.
 *
 * @param spellings the first is the main key, under which the provider gets the value
 * @param isCredential whether it says who signs in. A table that gives one such option takes none
 *     from the defaults, so that two identities never mix.
 */
public record StorageOption(List<String> spellings, boolean isCredential) {
  public StorageOption {
    spellings = List.copyOf(spellings);
  }

  public static StorageOption setting(String key, String... aliases) {
    return new StorageOption(join(key, aliases), false);
  }

  public static StorageOption credential(String key, String... aliases) {
    return new StorageOption(join(key, aliases), true);
  }

  /** The main spelling. */
  public String key() {
    return spellings.get(0);
  }

  private static List<String> join(String key, String... aliases) {
    List<String> all = new ArrayList<>(List.of(key));
    all.addAll(List.of(aliases));
    return all;
  }
}
