package dev.alluvium.flink.internal.data;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.alluvium.kernel.data.BytesBuilder;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;
import org.apache.flink.core.memory.MemorySegment;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.data.binary.BinaryFormat;
import org.apache.flink.table.data.binary.BinaryRowData;
import org.apache.flink.table.data.binary.BinarySegmentUtils;
import org.apache.flink.table.data.binary.BinaryStringData;

/** Copies strings and binaries. */
final class ByteCopiers {
  private static final VarHandle LONGS =
      MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.LITTLE_ENDIAN);

  private ByteCopiers() {}

  record Strings(BytesBuilder to) implements ValueCopier {
    @Override
    public long copy(RowData row, int position) {
      if (row instanceof BinaryRowData binary) {
        return copyInPlace(binary, position, to);
      }
      BinaryStringData text = (BinaryStringData) row.getString(position);
      return text.getBinarySection() == null
          ? append(text.getJavaObject().getBytes(UTF_8), to)
          : append(text.getSegments(), text.getOffset(), text.getSizeInBytes(), to);
    }
  }

  record Binaries(BytesBuilder to) implements ValueCopier {
    @Override
    public long copy(RowData row, int position) {
      return row instanceof BinaryRowData binary
          ? copyInPlace(binary, position, to)
          : append(row.getBinary(position), to);
    }
  }

  /** Follows the layout that {@link BinaryFormat} documents, so no object is made for a value. */
  private static long copyInPlace(BinaryRowData row, int position, BytesBuilder to) {
    long slot = row.getLong(position);
    if ((slot & BinaryFormat.HIGHEST_FIRST_BIT) == 0) {
      return append(row.getSegments(), row.getOffset() + (int) (slot >> 32), (int) slot, to);
    }
    int length = (int) ((slot & BinaryFormat.HIGHEST_SECOND_TO_EIGHTH_BIT) >>> 56);
    long bytes = BinaryRowData.LITTLE_ENDIAN ? slot : Long.reverseBytes(slot << Byte.SIZE);
    int start = to.reserve(length);
    byte[] buffer = to.buffer();
    if (buffer.length - start >= Long.BYTES) {
      // The next value overwrites the excess.
      LONGS.set(buffer, start, bytes);
    } else {
      for (int i = 0; i < length; i++) {
        buffer[start + i] = (byte) (bytes >>> (Byte.SIZE * i));
      }
    }
    return length;
  }

  private static long append(MemorySegment[] segments, int offset, int length, BytesBuilder to) {
    int start = to.reserve(length);
    BinarySegmentUtils.copyToBytes(segments, offset, to.buffer(), start, length);
    return length;
  }

  private static long append(byte[] value, BytesBuilder to) {
    to.append(value);
    return value.length;
  }
}
