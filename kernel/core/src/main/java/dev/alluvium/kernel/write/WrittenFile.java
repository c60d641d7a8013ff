package dev.alluvium.kernel.write;

import dev.alluvium.kernel.engine.Location;

/** A durable data file that is not committed yet. Give it to {@link Transaction#add}. */
public interface WrittenFile {
  @SuppressWarnings("DoNotCallSuggester")
  static WrittenFile fromBytes(byte[] bytes) {
    throw new UnsupportedOperationException();
  }

  Location location();

  long sizeInBytes();

  long rowCount();

  /** A versioned form that every later release reads. */
  byte[] toBytes();
}
