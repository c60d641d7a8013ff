package dev.alluvium.bundle;

import dev.alluvium.engine.DefaultEngine;
import dev.alluvium.kernel.engine.Engine;
import dev.alluvium.kernel.engine.Location;
import java.io.IOException;
import java.io.OutputStream;

/** Writes a file into the folder that the argument names, as a library user would. */
public final class StoreFile {
  private StoreFile() {}

  public static void main(String[] args) throws IOException {
    try (Engine engine = DefaultEngine.create();
        OutputStream file = engine.storage().create(Location.of(args[0]).child("file"))) {
      file.write('x');
    }
  }
}
