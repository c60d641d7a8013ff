package dev.alluvium.kernel.engine;

import java.io.Closeable;
import java.io.IOException;

/** Positional reads of one file. */
public interface RangeReader extends Closeable {
  /**
   * Reads exactly {@code length} bytes.
   *
   * @throws java.io.EOFException if the file ends first
   */
  void readFully(long position, byte[] target, int offset, int length) throws IOException;
}
