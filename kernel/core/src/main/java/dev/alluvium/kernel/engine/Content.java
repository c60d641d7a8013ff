package dev.alluvium.kernel.engine;

import java.io.IOException;
import java.io.OutputStream;

/** The bytes of a file to write. A retry may ask for them again. */
@FunctionalInterface
public interface Content {
  /** Writes all of the content, and leaves the stream open. */
  void writeTo(OutputStream out) throws IOException;
}
