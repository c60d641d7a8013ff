package dev.alluvium.kernel.internal.log;

import dev.alluvium.kernel.data.Batch;
import dev.alluvium.kernel.data.Cursor;
import dev.alluvium.kernel.engine.Engine;
import dev.alluvium.kernel.engine.FileBatch;
import dev.alluvium.kernel.engine.FileInfo;
import dev.alluvium.kernel.engine.Location;
import dev.alluvium.kernel.errors.DeltaException;
import dev.alluvium.kernel.internal.actions.ActionKind;
import dev.alluvium.kernel.internal.actions.CommitInfo;
import dev.alluvium.kernel.types.StructType;
import java.io.IOException;
import java.util.List;
import java.util.Objects;
import java.util.Optional;

/** The JSON file of one commit. Each read streams it anew. */
public record CommitFile(Engine engine, long version, FileInfo file) {
  /** The commit of that version, if it is in the log. */
  public static Optional<CommitFile> find(Engine engine, Location root, long version) {
    Location location = LogFiles.commit(root, version);
    try {
      return engine.storage().find(location).map(file -> new CommitFile(engine, version, file));
    } catch (IOException e) {
      throw DeltaException.ofIo("look for " + location, e);
    }
  }

  /** The commit's lines; {@link ActionKind#in(Batch)} decodes them. */
  public Cursor<Batch> read(StructType shape) {
    return engine.json().read(List.of(file), shape).map(FileBatch::batch);
  }

  public <T> Cursor<T> read(ActionKind<T> kind) {
    return kind.in(read(ActionKind.shape(kind)));
  }

  /** Reads no further than the {@code commitInfo}. */
  public CommitInfo info() {
    try (Cursor<CommitInfo> infos = read(ActionKind.COMMIT_INFO)) {
      return Objects.requireNonNullElse(infos.next(), CommitInfo.EMPTY);
    }
  }
}
