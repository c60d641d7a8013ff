package dev.alluvium.flink.internal.source;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.alluvium.flink.internal.StoredState;
import dev.alluvium.kernel.scan.ScanFile;
import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;

/** The parts that the serialised forms of splits and of the enumerator share. */
public final class StateCodec {
  private static final int FILE = 1;
  private static final int COMMIT = 2;
  private static final int SNAPSHOT_FILE = 3;

  private StateCodec() {}

  /** Writes all of a split but its spec. */
  public static void writeSplit(DataOutput out, DeltaSplit split) throws IOException {
    out.writeLong(split.version());
    out.writeLong(split.commitTime());
    out.writeLong(split.nextRow());
    if (split instanceof DeltaSplit.OfCommit commit) {
      out.writeByte(COMMIT);
      out.writeInt(commit.matchableRows());
      out.writeBoolean(commit.inserting());
      writeText(out, commit.fileId());
    } else {
      DeltaSplit.OfFile file = (DeltaSplit.OfFile) split;
      out.writeByte(file.ofSnapshot() ? SNAPSHOT_FILE : FILE);
      writeBytes(out, file.file().toBytes());
    }
  }

  public static DeltaSplit readSplit(DataInput in, PinnedSpec spec) throws IOException {
    long version = in.readLong();
    long commitTime = in.readLong();
    long nextRow = in.readLong();
    int kind = in.readByte();
    return switch (kind) {
      case FILE, SNAPSHOT_FILE ->
          new DeltaSplit.OfFile(
              spec,
              version,
              commitTime,
              ScanFile.fromBytes(StoredState.readBytes(in)),
              kind == SNAPSHOT_FILE,
              nextRow);
      case COMMIT ->
          new DeltaSplit.OfCommit(
              spec, version, commitTime, in.readInt(), in.readBoolean(), readText(in), nextRow);
      default -> throw new IOException("it has a split of the unknown kind " + kind);
    };
  }

  public static void checkVersion(int found, int newest) throws IOException {
    if (found < 1 || found > newest) {
      throw new IOException(
          "The Delta source's state has format %s, but this release reads formats up to %s."
                  .formatted(found, newest)
              + " Use the release that wrote it, or a later one.");
    }
  }

  public static void writeText(DataOutput out, String text) throws IOException {
    writeBytes(out, text.getBytes(UTF_8));
  }

  public static String readText(DataInput in) throws IOException {
    return new String(StoredState.readBytes(in), UTF_8);
  }

  public static void writeBytes(DataOutput out, byte[] bytes) throws IOException {
    out.writeInt(bytes.length);
    out.write(bytes);
  }
}
