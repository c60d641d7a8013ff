package dev.alluvium.kernel.engine;

import java.io.Closeable;
import java.io.IOException;

/** Positional reads of one file, from any number of threads at once. */
public interface RangeReader extends Closeable {
  /**
   * Reads exactly {@code length} bytes.
   *
   * @throws java.io.EOFException if the file ends first
   */
  void readFully(long position, byte[] target, int offset, int length) throws IOException;

  /**
   * Announces bytes that will be read once, after those that were announced before. It is a hint
   * for fetching them early, and never fails.
   */
  default void expect(long position, int length) {}
}
