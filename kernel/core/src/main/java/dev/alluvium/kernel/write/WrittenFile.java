package dev.alluvium.kernel.write;

import dev.alluvium.kernel.engine.Location;
import dev.alluvium.kernel.internal.writer.StagedFile;

/** A durable data file that is not committed yet. Give it to {@link Transaction#add}. */
public interface WrittenFile {
  /** Reads what {@link #toBytes} wrote. */
  static WrittenFile fromBytes(byte[] bytes) {
    return StagedFile.fromBytes(bytes);
  }

  Location location();

  long sizeInBytes();

  long rowCount();

  /** A versioned form that every later release reads. */
  byte[] toBytes();
}
