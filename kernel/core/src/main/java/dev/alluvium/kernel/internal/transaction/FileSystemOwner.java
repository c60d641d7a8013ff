package dev.alluvium.kernel.internal.transaction;

import dev.alluvium.kernel.data.Cursor;
import dev.alluvium.kernel.engine.Content;
import dev.alluvium.kernel.engine.Engine;
import dev.alluvium.kernel.engine.Location;
import dev.alluvium.kernel.errors.DeltaException;
import dev.alluvium.kernel.errors.ErrorCode;
import dev.alluvium.kernel.internal.log.CommitFile;
import dev.alluvium.kernel.internal.log.LogFile;
import dev.alluvium.kernel.internal.log.LogFiles;
import dev.alluvium.kernel.internal.log.TableState;
import java.io.IOException;
import java.util.Optional;

/** A version belongs to whoever first creates its file. */
record FileSystemOwner(Engine engine, Location root) implements LogOwner {
  @Override
  public boolean hasTable() {
    return TableState.exists(engine, root);
  }

  @Override
  public TableState latest(TableState known) {
    return known.refresh();
  }

  @Override
  public Optional<CommitFile> find(long version) {
    return CommitFile.find(engine, root, version);
  }

  @Override
  public boolean propose(long version, Content body) {
    Location file = LogFiles.commit(root, version);
    try {
      return engine.storage().putIfAbsent(file, body);
    } catch (IOException e) {
      throw new DeltaException(
          ErrorCode.STORAGE,
          "Cannot write " + file + ": " + e + ". Check the storage, then try again.",
          e);
    }
  }

  /**
   * A name is also free once clean-up has passed it, or the table was dropped, and either may
   * happen while a writer is paused. Both take the version before with them, oldest first, so if
   * that is still there, neither did.
   */
  @Override
  public void confirm(TableState previous) {
    LogFile tip = previous.segment().tip();
    long version = previous.version() + 1;
    boolean passedByCheckpoint = false;
    try (Cursor<LogFile> files = LogFiles.listFrom(engine, root, previous.version())) {
      for (LogFile file = files.next(); file != null; file = files.next()) {
        if (file.equals(tip)) {
          return;
        }
        passedByCheckpoint |= file.kind() == LogFile.Kind.CHECKPOINT && file.version() >= version;
      }
    }
    if (passedByCheckpoint) {
      throw new DeltaException(
          ErrorCode.COMMIT_UNKNOWN,
          ("The log was cleaned up while version %s was being written, so the table may not include"
                  + " it. Look for its rows before you write them again, and keep the log longer.")
              .formatted(version));
    }
    try {
      latest(previous);
    } catch (DeltaException e) {
      if (e.code() == ErrorCode.STORAGE) {
        throw e;
      }
      throw new DeltaException(
          ErrorCode.COMMIT_UNKNOWN,
          ("The table was dropped or replaced while %s was being written, so that file may now lie"
                  + " in the log of another table. Check that log before anyone uses it.")
              .formatted(LogFiles.commit(root, version)),
          e);
    }
  }
}
