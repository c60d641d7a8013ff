package dev.alluvium.flink.internal.source;

import dev.alluvium.flink.internal.StoredState;
import java.io.IOException;
import org.apache.flink.core.io.SimpleVersionedSerializer;
import org.apache.flink.core.memory.DataOutputSerializer;

/** The form of a split in a reader's state and on its way to a reader. */
public final class SplitSerializer implements SimpleVersionedSerializer<DeltaSplit> {
  @Override
  public int getVersion() {
    return 1;
  }

  @Override
  public byte[] serialize(DeltaSplit split) throws IOException {
    DataOutputSerializer out = new DataOutputSerializer(1024);
    split.spec().write(out);
    StateCodec.writeSplit(out, split);
    return out.getCopyOfBuffer();
  }

  @Override
  public DeltaSplit deserialize(int version, byte[] bytes) throws IOException {
    StateCodec.checkVersion(version, getVersion());
    return StoredState.read(
        "source's split", bytes, in -> StateCodec.readSplit(in, PinnedSpec.read(in)));
  }
}
