package dev.alluvium.engine.internal.json;

import dev.alluvium.engine.internal.storage.ReadAhead;
import dev.alluvium.kernel.engine.FileInfo;
import dev.alluvium.kernel.engine.Location;
import dev.alluvium.kernel.engine.Storage;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.function.Predicate;

/** The files that are still to be read. Remote ones are opened early, which starts their fetch. */
final class FileQueue implements AutoCloseable {
  private final Storage storage;
  private final Predicate<Location> readsAhead;
  private final Deque<FileInfo> unopened;
  private final Deque<FileStream> opened = new ArrayDeque<>();

  FileQueue(Storage storage, Predicate<Location> readsAhead, List<FileInfo> files) {
    this.storage = storage;
    this.readsAhead = readsAhead;
    this.unopened = new ArrayDeque<>(files);
  }

  boolean isEmpty() {
    return opened.isEmpty() && unopened.isEmpty();
  }

  /** The next file, which the caller closes. */
  FileStream take() {
    while (!unopened.isEmpty()
        && (opened.isEmpty()
            || (opened.size() < ReadAhead.REQUESTS
                && readsAhead.test(unopened.element().location())))) {
      opened.add(FileStream.open(storage, unopened.element()));
      unopened.remove();
    }
    return opened.remove();
  }

  @Override
  public void close() {
    unopened.clear();
    while (!opened.isEmpty()) {
      opened.remove().close();
    }
  }
}
