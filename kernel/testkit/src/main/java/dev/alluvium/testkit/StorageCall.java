package dev.alluvium.testkit;

import dev.alluvium.kernel.engine.Location;
import dev.alluvium.kernel.engine.Storage;

/**
 * One call to storage.
 *
 * @param bytes the length of a {@code READ} or {@code WRITE}, else 0
 */
public record StorageCall(Kind kind, Location location, int bytes) {
  /** The methods of {@link Storage}, and of the readers and streams that it returns. */
  public enum Kind {
    LIST,
    WALK,
    FIND,
    OPEN,
    READ,
    CREATE,
    WRITE,
    /** The close of a stream from {@code CREATE}. */
    FINISH,
    PUT_IF_ABSENT,
    REPLACE,
    /** One for each file. */
    DELETE
  }

  /** The kind and the file's name, such as {@code OPEN _last_checkpoint}. */
  @Override
  public String toString() {
    return kind + " " + location.name();
  }
}
