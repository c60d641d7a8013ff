package dev.alluvium.shell;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Stream;

/** Finds a place for the demo's table without touching anything that the demo did not write. */
final class DemoFolder {
  // Delta's readers and its vacuum pass over names that start with an underscore.
  private static final String MARKER = "_alluvium_demo";
  private static final String NAME = "alluvium-demo";

  private DemoFolder() {}

  static Path temporary() throws IOException {
    return claim(Files.createTempDirectory(NAME + "-"));
  }

  /** The folder itself if it is new, empty or an earlier demo's, else a folder inside it. */
  static Path claim(Path wanted) throws IOException {
    Path folder = wanted.toAbsolutePath().normalize();
    if (Files.exists(folder.resolve(MARKER))) {
      return folder;
    }
    if (Files.exists(folder) && !Files.isDirectory(folder)) {
      throw new ShellException(folder + " is a file. Give the demo a folder.");
    }
    if (holdsTable(folder)) {
      throw new ShellException(
          folder + " holds a Delta table that the demo did not write. Give it another folder.");
    }
    try (Stream<Path> entries = Files.list(Files.createDirectories(folder))) {
      if (entries.findAny().isPresent()) {
        return claim(folder.resolve(NAME));
      }
    }
    Files.createFile(folder.resolve(MARKER));
    return folder;
  }

  static boolean holdsTable(Path folder) {
    return Files.exists(folder.resolve("_delta_log"));
  }
}
