package dev.alluvium.parquet.internal.read.encoding;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;

/** Unaligned loads from byte arrays. */
public final class LittleEndian {
  /** The spare bytes after every page, so that its last byte may start a 64-bit load. */
  public static final int PADDING = Long.BYTES;

  private static final VarHandle INTS =
      MethodHandles.byteArrayViewVarHandle(int[].class, ByteOrder.LITTLE_ENDIAN);
  private static final VarHandle LONGS =
      MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.LITTLE_ENDIAN);

  private LittleEndian() {}

  public static int intAt(byte[] bytes, int position) {
    return (int) INTS.get(bytes, position);
  }

  public static long longAt(byte[] bytes, int position) {
    return (long) LONGS.get(bytes, position);
  }
}
