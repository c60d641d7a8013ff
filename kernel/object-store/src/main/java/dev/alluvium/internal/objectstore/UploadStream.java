package dev.alluvium.internal.objectstore;

import java.io.IOException;
import java.io.OutputStream;
import java.util.Arrays;
import java.util.Objects;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Holds one part at most. Once a write has failed, the object can no longer be made. */
final class UploadStream extends OutputStream {
  private static final Logger LOG = LoggerFactory.getLogger(UploadStream.class);

  private enum State {
    OPEN,
    FINISHED,
    ABORTED
  }

  private final Upload upload;
  private final Retries retries;
  private State state = State.OPEN;
  private byte[] part = new byte[0];
  private int filled;
  private long sent;

  UploadStream(Upload upload, Retries retries) {
    this.upload = upload;
    this.retries = retries;
  }

  @Override
  public void write(int value) throws IOException {
    write(new byte[] {(byte) value}, 0, 1);
  }

  @Override
  public void write(byte[] bytes, int offset, int length) throws IOException {
    Objects.checkFromIndexSize(offset, length, bytes.length);
    checkOpen();
    int done = 0;
    while (done < length) {
      if (filled == Upload.PART_SIZE) {
        sendPart();
      }
      int count = Math.min(length - done, Upload.PART_SIZE - filled);
      if (filled + count > part.length) {
        int doubled = Math.min(2 * part.length, Upload.PART_SIZE);
        part = Arrays.copyOf(part, Math.max(filled + count, doubled));
      }
      System.arraycopy(bytes, offset + done, part, filled, count);
      filled += count;
      done += count;
    }
  }

  @Override
  public void close() throws IOException {
    if (state != State.FINISHED) {
      finish();
    }
  }

  boolean isInParts() {
    return sent > 0;
  }

  /** Makes the object. False if it had to be absent, and is not. */
  boolean finish() throws IOException {
    checkOpen();
    try {
      boolean made = retries.get(() -> upload.finish(sent, part, filled));
      end(State.FINISHED);
      return made;
    } finally {
      abortIfOpen();
    }
  }

  void abortIfOpen() {
    if (state == State.OPEN) {
      end(State.ABORTED);
      try {
        upload.abort();
      } catch (IOException | RuntimeException e) {
        LOG.debug("An upload is left to expire: {}", e.getMessage());
      }
    }
  }

  private void sendPart() throws IOException {
    try {
      retries.run(() -> upload.append(sent, part));
      sent += filled;
      filled = 0;
    } finally {
      if (filled > 0) {
        abortIfOpen();
      }
    }
  }

  private void end(State last) {
    state = last;
    part = new byte[0];
  }

  private void checkOpen() throws IOException {
    if (state != State.OPEN) {
      throw new IOException(state == State.FINISHED ? "the file is closed" : "the upload failed");
    }
  }
}
