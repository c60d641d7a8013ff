package dev.alluvium.engine.internal.storage;

import dev.alluvium.kernel.engine.Location;
import dev.alluvium.kernel.engine.RangeReader;
import dev.alluvium.kernel.engine.Storage;
import java.io.IOException;
import org.jspecify.annotations.Nullable;

/** Opens a file at its first read, since on some stores opening costs a round trip of its own. */
final class LazyReader implements RangeReader {
  private final Storage store;
  private final Location location;
  private final long size;
  private @Nullable RangeReader opened;
  private boolean closed;

  LazyReader(Storage store, Location location, long size) {
    this.store = store;
    this.location = location;
    this.size = size;
  }

  @Override
  public void readFully(long position, byte[] target, int offset, int length) throws IOException {
    opened().readFully(position, target, offset, length);
  }

  @Override
  public synchronized void close() throws IOException {
    closed = true;
    if (opened != null) {
      opened.close();
    }
  }

  private synchronized RangeReader opened() throws IOException {
    if (closed) {
      throw new IOException("the file is closed");
    }
    if (opened == null) {
      opened = store.open(location, size);
    }
    return opened;
  }
}
