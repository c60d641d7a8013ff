package dev.alluvium.benchmarks.suite;

import static java.util.Objects.requireNonNull;

import java.io.BufferedInputStream;
import java.io.BufferedOutputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Iterator;
import org.apache.flink.api.common.io.GenericInputFormat;
import org.apache.flink.api.common.io.NonParallelInput;
import org.apache.flink.core.io.GenericInputSplit;
import org.apache.flink.core.memory.MemorySegmentFactory;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.data.binary.BinaryRowData;
import org.apache.flink.table.data.binary.BinarySegmentUtils;
import org.apache.flink.table.runtime.typeutils.RowDataSerializer;
import org.jspecify.annotations.Nullable;

/** A data set in a file of Flink's binary rows, so that a timed job spends little on its input. */
final class StagedRows extends GenericInputFormat<RowData> implements NonParallelInput {
  private static final long serialVersionUID = 1L;
  private static final int BUFFER_BYTES = 1 << 20;
  private static final int END = -1;

  private final String file;
  private final int arity;
  private final int copies;
  private transient int copiesBegun;
  private transient @Nullable DataInputStream in;
  private transient int nextLength;

  StagedRows(String file, int arity, int copies) {
    this.file = file;
    this.arity = arity;
    this.copies = copies;
  }

  /** Returns the checksum of the rows as they were generated. */
  static Checksum write(DataSet data, Path file) throws IOException {
    RowDataSerializer serializer = new RowDataSerializer(data.type());
    RowChecksum checksum = new RowChecksum(data.type());
    try (DataOutputStream out =
        new DataOutputStream(new BufferedOutputStream(Files.newOutputStream(file), BUFFER_BYTES))) {
      for (Iterator<RowData> rows = data.rows(); rows.hasNext(); ) {
        RowData generated = rows.next();
        checksum.add(generated);
        BinaryRowData row = serializer.toBinaryRow(generated);
        out.writeInt(row.getSizeInBytes());
        out.write(
            BinarySegmentUtils.copyToBytes(
                row.getSegments(), row.getOffset(), row.getSizeInBytes()));
      }
      out.writeInt(END);
    }
    return checksum.build();
  }

  @Override
  public void open(GenericInputSplit split) throws IOException {
    super.open(split);
    nextLength = END;
  }

  @Override
  public boolean reachedEnd() throws IOException {
    while (nextLength == END && copiesBegun < copies) {
      close();
      in =
          new DataInputStream(
              new BufferedInputStream(Files.newInputStream(Path.of(file)), BUFFER_BYTES));
      nextLength = in.readInt();
      copiesBegun++;
    }
    return nextLength == END;
  }

  @Override
  public RowData nextRecord(RowData reuse) throws IOException {
    DataInputStream input = requireNonNull(in);
    // One read brings the row and the length of the next.
    int length = nextLength;
    byte[] bytes = new byte[length + Integer.BYTES];
    input.readFully(bytes);
    nextLength = ByteBuffer.wrap(bytes).getInt(length);
    BinaryRowData row = new BinaryRowData(arity);
    row.pointTo(MemorySegmentFactory.wrap(bytes), 0, length);
    return row;
  }

  @Override
  public void close() throws IOException {
    if (in != null) {
      in.close();
    }
  }
}
