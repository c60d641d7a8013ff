package dev.alluvium.flink.internal.source.reader;

import dev.alluvium.flink.internal.source.Sha256;
import dev.alluvium.kernel.data.Batch;
import dev.alluvium.kernel.data.ColumnData;
import dev.alluvium.kernel.types.ArrayType;
import dev.alluvium.kernel.types.DecimalType;
import dev.alluvium.kernel.types.DeltaType;
import dev.alluvium.kernel.types.MapType;
import dev.alluvium.kernel.types.StructType;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.security.MessageDigest;

/** Digests rows, so that two have the same digest only if all of their values are identical. */
final class RowDigest {
  private final StructType columns;
  private final MessageDigest sha = Sha256.newDigest();
  private ByteBuffer encoded = ByteBuffer.allocate(1024);

  /** Looks only at these columns, which come first in each batch. */
  RowDigest(StructType columns) {
    this.columns = columns;
  }

  ByteBuffer of(Batch batch, int row) {
    encoded.clear();
    for (int i = 0; i < columns.size(); i++) {
      encode(batch.schema().field(i).type(), batch.column(i), row);
    }
    sha.update(encoded.flip());
    return ByteBuffer.wrap(sha.digest());
  }

  private void encode(DeltaType type, ColumnData column, int row) {
    boolean isNull = column.isNull(row);
    room(1 + Long.BYTES).put((byte) (isNull ? 0 : 1));
    if (isNull) {
      return;
    }
    switch (type.shape()) {
      case BOOLEANS -> encoded.put((byte) (((ColumnData.Booleans) column).get(row) ? 1 : 0));
      case INTS -> encoded.putInt(((ColumnData.Ints) column).get(row));
      case LONGS -> encoded.putLong(((ColumnData.Longs) column).get(row));
      case FLOATS -> encoded.putFloat(((ColumnData.Floats) column).get(row));
      case DOUBLES -> encoded.putDouble(((ColumnData.Doubles) column).get(row));
      case BYTES -> encodeBytes(type, (ColumnData.Bytes) column, row);
      case STRUCTS -> {
        StructType fields = StructType.layoutOf(type);
        for (int i = 0; i < fields.size(); i++) {
          encode(fields.field(i).type(), ((ColumnData.Structs) column).field(i), row);
        }
      }
      case LISTS -> {
        ColumnData.Lists lists = (ColumnData.Lists) column;
        encodeRange(
            ((ArrayType) type).element(), lists.elements(), lists.offset(row), lists.length(row));
      }
      case MAPS -> {
        ColumnData.Maps maps = (ColumnData.Maps) column;
        encodeRange(((MapType) type).key(), maps.keys(), maps.offset(row), maps.length(row));
        encodeRange(((MapType) type).value(), maps.values(), maps.offset(row), maps.length(row));
      }
    }
  }

  private void encodeBytes(DeltaType type, ColumnData.Bytes column, int row) {
    if (type instanceof DecimalType) {
      // Writers pad wide decimals to different lengths.
      byte[] shortest = new BigInteger(column.copy(row)).toByteArray();
      encoded.putInt(shortest.length);
      room(shortest.length).put(shortest);
    } else {
      encoded.putInt(column.length(row));
      room(column.length(row)).put(column.buffer(row), column.start(row), column.length(row));
    }
  }

  private void encodeRange(DeltaType type, ColumnData column, int offset, int length) {
    room(Integer.BYTES).putInt(length);
    for (int row = offset; row < offset + length; row++) {
      encode(type, column, row);
    }
  }

  private ByteBuffer room(int bytes) {
    if (encoded.remaining() < bytes) {
      encoded =
          ByteBuffer.allocate(Math.max(2 * encoded.capacity(), encoded.position() + bytes))
              .put(encoded.flip());
    }
    return encoded;
  }
}
