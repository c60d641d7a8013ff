package dev.alluvium.testkit;

import dev.alluvium.kernel.data.Cursor;
import dev.alluvium.kernel.engine.Content;
import dev.alluvium.kernel.engine.FileInfo;
import dev.alluvium.kernel.engine.Location;
import dev.alluvium.kernel.engine.RangeReader;
import dev.alluvium.kernel.engine.Storage;
import java.io.ByteArrayOutputStream;
import java.io.EOFException;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.NoSuchFileException;
import java.time.Clock;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.concurrent.ConcurrentSkipListMap;

/**
 * An object store in the heap, for locations of any scheme. A file appears when its stream is
 * closed.
 */
public final class InMemoryStorage implements Storage {
  private final NavigableMap<String, Stored> files = new ConcurrentSkipListMap<>();
  private final Clock clock;

  private static final class Stored {
    private final FileInfo info;
    private final byte[] bytes;

    Stored(Location file, byte[] bytes, long time) {
      this.info = new FileInfo(file, bytes.length, time);
      this.bytes = bytes;
    }
  }

  public InMemoryStorage() {
    this(Clock.systemUTC());
  }

  /** Takes modification times from the clock. */
  public InMemoryStorage(Clock clock) {
    this.clock = clock;
  }

  /** Creates or overwrites a file. */
  public FileInfo put(Location file, byte[] bytes) {
    Stored stored = new Stored(file, bytes.clone(), clock.millis());
    files.put(key(file), stored);
    return stored.info;
  }

  /** The content of a file. */
  public byte[] get(Location file) throws NoSuchFileException {
    return stored(file).bytes.clone();
  }

  public void setModificationTime(Location file, long millis) throws NoSuchFileException {
    files.put(key(file), new Stored(file, stored(file).bytes, millis));
  }

  @Override
  public Cursor<FileInfo> listAfter(Location directory, String name) {
    return below(directory, name)
        .map(file -> file.location().parent().equals(directory) ? file : null);
  }

  @Override
  public Cursor<FileInfo> walk(Location root) {
    return below(root, "");
  }

  @Override
  public Optional<FileInfo> find(Location file) {
    return Optional.ofNullable(files.get(key(file))).map(stored -> stored.info);
  }

  @Override
  public RangeReader open(Location file, long size) throws IOException {
    byte[] bytes = stored(file).bytes;
    return new RangeReader() {
      @Override
      public void readFully(long position, byte[] target, int offset, int length)
          throws EOFException {
        if (position + length > bytes.length) {
          throw new EOFException(file + " ends at byte " + bytes.length);
        }
        System.arraycopy(bytes, (int) position, target, offset, length);
      }

      @Override
      public void close() {}
    };
  }

  @Override
  public OutputStream create(Location file) throws IOException {
    if (files.containsKey(key(file))) {
      throw new FileAlreadyExistsException(file.toString());
    }
    return new ByteArrayOutputStream() {
      @Override
      public void close() {
        files.putIfAbsent(key(file), new Stored(file, toByteArray(), clock.millis()));
      }
    };
  }

  @Override
  public boolean putIfAbsent(Location file, Content content) throws IOException {
    return files.putIfAbsent(key(file), new Stored(file, bytesOf(content), clock.millis())) == null;
  }

  @Override
  public void replace(Location file, Content content) throws IOException {
    put(file, bytesOf(content));
  }

  @Override
  public void delete(List<Location> locations) {
    locations.forEach(file -> files.remove(key(file)));
  }

  private Cursor<FileInfo> below(Location directory, String after) {
    String prefix = key(directory).endsWith("/") ? key(directory) : key(directory) + "/";
    List<FileInfo> found = new ArrayList<>();
    for (Map.Entry<String, Stored> entry : files.tailMap(prefix + after, false).entrySet()) {
      if (!entry.getKey().startsWith(prefix)) {
        break;
      }
      found.add(entry.getValue().info);
    }
    return Cursor.of(found);
  }

  private Stored stored(Location file) throws NoSuchFileException {
    Stored stored = files.get(key(file));
    if (stored == null) {
      throw new NoSuchFileException(file.toString());
    }
    return stored;
  }

  private static String key(Location location) {
    return location.scheme() + "://" + location.authority() + location.path();
  }

  private static byte[] bytesOf(Content content) throws IOException {
    ByteArrayOutputStream out = new ByteArrayOutputStream();
    content.writeTo(out);
    return out.toByteArray();
  }
}
