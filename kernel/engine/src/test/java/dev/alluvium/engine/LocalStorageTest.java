package dev.alluvium.engine;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.alluvium.kernel.data.Cursor;
import dev.alluvium.kernel.engine.FileInfo;
import dev.alluvium.kernel.engine.Location;
import dev.alluvium.kernel.engine.RangeReader;
import dev.alluvium.kernel.engine.Storage;
import dev.alluvium.kernel.errors.DeltaException;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class LocalStorageTest {
  private final Storage storage = DefaultEngine.create().storage();
  @TempDir Path directory;

  @Test
  void anInterruptClosesNoFile() throws IOException {
    Location data = at("new/directory/data");
    byte[] read = new byte[1];
    Thread.currentThread().interrupt();
    try {
      try (OutputStream out = storage.create(data)) {
        out.write(7);
      }
      try (RangeReader reader = storage.open(data, 1)) {
        reader.readFully(0, read, 0, 1);
      }
      assertThat(storage.putIfAbsent(at("log/commit"), out -> out.write(1))).isTrue();
    } finally {
      assertThat(Thread.interrupted()).isTrue();
    }
    assertThat(read).containsExactly(7);
  }

  @Test
  void aListingPassesOverFilesThatVanish() throws IOException {
    for (String name : List.of("a", "b", "c")) {
      Files.createFile(directory.resolve(name));
    }
    Cursor<FileInfo> listing = storage.listAfter(Location.of(directory), "");
    Cursor<FileInfo> walk = storage.walk(Location.of(directory));

    Files.delete(directory.resolve("b"));

    assertThat(listing.toList()).extracting(FileInfo::location).containsExactly(at("a"), at("c"));
    assertThat(walk.toList()).hasSize(2);
  }

  @Test
  void aWalkStaysOutOfLinkedDirectories() throws IOException {
    storage.replace(at("other/data"), out -> {});
    storage.replace(at("table/data"), out -> {});
    Files.createSymbolicLink(directory.resolve("table/link"), directory.resolve("other"));

    assertThat(storage.walk(at("table")).toList())
        .extracting(FileInfo::location)
        .containsExactly(at("table/data"));
  }

  @Test
  void aFileInTheWayIsNeverOverwrittenOrTakenForAWinner() throws IOException {
    Files.writeString(directory.resolve("file"), "precious");

    assertThatThrownBy(() -> storage.create(at("file")))
        .isInstanceOf(FileAlreadyExistsException.class);
    assertThatThrownBy(() -> storage.putIfAbsent(at("file/commit"), out -> {}))
        .hasMessageContaining("is not a directory");
    assertThat(storage.find(at("file/below"))).isEmpty();
    assertThat(directory.resolve("file")).hasContent("precious");
  }

  @Test
  void aHostInAFileUriIsRefused() {
    assertThatThrownBy(() -> storage.find(Location.of("file://data/table")))
        .isInstanceOf(DeltaException.class)
        .hasMessageContaining("three slashes");
  }

  private Location at(String relative) {
    return Location.of(directory).child(relative);
  }
}
