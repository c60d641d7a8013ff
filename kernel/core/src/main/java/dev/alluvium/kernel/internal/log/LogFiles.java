package dev.alluvium.kernel.internal.log;

import dev.alluvium.kernel.data.Cursor;
import dev.alluvium.kernel.engine.Engine;
import dev.alluvium.kernel.engine.Location;
import dev.alluvium.kernel.errors.DeltaException;
import java.io.IOException;

/** The names of the files in a table's log. */
public final class LogFiles {
  static final int VERSION_DIGITS = 20;

  private LogFiles() {}

  public static Location directory(Location root) {
    return root.child("_delta_log");
  }

  public static Location commit(Location root, long version) {
    return directory(root).child(padded(version) + ".json");
  }

  public static Location checksum(Location root, long version) {
    return directory(root).child(padded(version) + ".crc");
  }

  public static Location classicCheckpoint(Location root, long version) {
    return directory(root).child(padded(version) + ".checkpoint.parquet");
  }

  public static Location lastCheckpoint(Location root) {
    return directory(root).child("_last_checkpoint");
  }

  public static Location sidecars(Location root) {
    return directory(root).child("_sidecars");
  }

  /** The log's files from this version on, in the order of their versions. Others are left out. */
  public static Cursor<LogFile> listFrom(Engine engine, Location root, long version) {
    try {
      return engine.storage().listAfter(directory(root), padded(version)).map(LogFile::parse);
    } catch (IOException e) {
      throw DeltaException.ofIo("list " + directory(root), e);
    }
  }

  private static String padded(long version) {
    String digits = Long.toString(version);
    return "0".repeat(VERSION_DIGITS - digits.length()) + digits;
  }
}
