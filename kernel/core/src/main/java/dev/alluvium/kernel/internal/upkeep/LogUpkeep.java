package dev.alluvium.kernel.internal.upkeep;

import dev.alluvium.kernel.engine.FileInfo;
import dev.alluvium.kernel.errors.DeltaException;
import dev.alluvium.kernel.internal.features.TableFeatures;
import dev.alluvium.kernel.internal.log.LogFiles;
import dev.alluvium.kernel.internal.log.TableState;
import dev.alluvium.kernel.write.Upkeep;
import java.io.IOException;
import java.util.Optional;

/** The way into each kind of {@link Upkeep}. */
public final class LogUpkeep {
  private LogUpkeep() {}

  public static void perform(TableState state, Upkeep upkeep) {
    TableFeatures.checkMaintainable(state.protocol(), state.metadata());
    try {
      switch (upkeep) {
        case CHECKSUM -> new ChecksumWriter(state).write();
        case CHECKPOINT -> new CheckpointWriter(state).write();
        case LOG_CLEANUP -> new LogCleaner(state).clean();
      }
    } catch (IOException e) {
      throw DeltaException.ofIo(
          "do the upkeep " + upkeep + " in " + LogFiles.directory(state.root()), e);
    }
  }

  /**
   * Upkeep runs late, and must not put the state of a dropped table into the log of its successor.
   */
  static void checkStillThere(TableState state) throws IOException {
    FileInfo tip = state.segment().tip().info();
    if (!state.engine().storage().find(tip.location()).equals(Optional.of(tip))) {
      // Fails if the table is another one.
      state.refresh();
    }
  }
}
