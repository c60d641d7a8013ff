package dev.alluvium.aws.internal.s3;

import java.io.BufferedOutputStream;
import java.io.ByteArrayInputStream;
import java.io.Closeable;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.SequenceInputStream;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.Semaphore;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import software.amazon.awssdk.core.sync.RequestBody;
import software.amazon.awssdk.utils.Md5Utils;

/**
 * The body of one request, kept so that it can be sent again. Its start is on the heap for as long
 * as the store's allowance lasts, and the rest is in a local file.
 */
final class Spool extends OutputStream {
  private static final Logger LOG = LoggerFactory.getLogger(Spool.class);
  private static final int BLOCK = 64 << 10;

  /** The heap and the folder that all spools of one store share. */
  static final class Space {
    private static final long MAX_BYTES = 48 << 20;
    private static final int HEAP_SHARES = 32;

    private final Semaphore blocks =
        new Semaphore(
            (int) (Math.min(MAX_BYTES, Runtime.getRuntime().maxMemory() / HEAP_SHARES) / BLOCK));
    private final Path folder;

    Space(Path folder) {
      this.folder = folder;
    }
  }

  private final Space space;
  private final List<byte[]> blocks = new ArrayList<>();
  private final List<InputStream> readers = new ArrayList<>();
  private @Nullable Path file;
  private @Nullable OutputStream overflow;
  private long size;
  private boolean isClosed;

  Spool(Space space) {
    this.space = space;
  }

  long size() {
    return size;
  }

  @Override
  public void write(int value) throws IOException {
    write(new byte[] {(byte) value}, 0, 1);
  }

  @Override
  public void write(byte[] bytes, int start, int length) throws IOException {
    int at = start;
    int end = start + length;
    while (at < end && overflow == null) {
      int filled = (int) (size % BLOCK);
      if (filled == 0 && !addBlock()) {
        break;
      }
      int count = Math.min(end - at, BLOCK - filled);
      System.arraycopy(bytes, at, blocks.get(blocks.size() - 1), filled, count);
      at += count;
      size += count;
    }
    if (overflow != null) {
      overflow.write(bytes, at, end - at);
      size += end - at;
    }
  }

  /** All bytes so far, from the start. */
  InputStream read() throws IOException {
    if (isClosed) {
      throw new IOException("the stream was closed");
    }
    List<InputStream> pieces = new ArrayList<>();
    for (byte[] block : blocks) {
      long left = size - (long) pieces.size() * BLOCK;
      pieces.add(new ByteArrayInputStream(block, 0, (int) Math.min(BLOCK, left)));
    }
    if (overflow != null && file != null) {
      overflow.flush();
      pieces.add(Files.newInputStream(file));
    }
    return new SequenceInputStream(Collections.enumeration(pieces));
  }

  /** The value of Content-MD5, the one checksum that S3 and all its look-alikes verify. */
  String md5() throws IOException {
    try (InputStream in = read()) {
      return Md5Utils.md5AsBase64(in);
    }
  }

  RequestBody body() {
    return RequestBody.fromContentProvider(
        () -> {
          try {
            InputStream in = read();
            readers.add(in);
            return in;
          } catch (IOException e) {
            throw new UncheckedIOException(e);
          }
        },
        size,
        "application/octet-stream");
  }

  /** Forgets the bytes. It never fails, since the request may have succeeded. */
  @Override
  public void close() {
    isClosed = true;
    space.blocks.release(blocks.size());
    blocks.clear();
    readers.forEach(Spool::closeQuietly);
    if (overflow != null) {
      closeQuietly(overflow);
    }
    try {
      if (file != null) {
        Files.deleteIfExists(file);
      }
    } catch (IOException e) {
      LOG.warn("Could not delete {}", file, e);
    }
  }

  private static void closeQuietly(Closeable stream) {
    try {
      stream.close();
    } catch (IOException e) {
      LOG.debug("Could not close a staged part", e);
    }
  }

  private boolean addBlock() throws IOException {
    if (space.blocks.tryAcquire()) {
      blocks.add(new byte[BLOCK]);
      return true;
    }
    if (!Files.isDirectory(space.folder)) {
      Files.createDirectories(space.folder);
    }
    file = Files.createTempFile(space.folder, "alluvium-s3-", ".part");
    overflow = new BufferedOutputStream(Files.newOutputStream(file));
    return false;
  }
}
