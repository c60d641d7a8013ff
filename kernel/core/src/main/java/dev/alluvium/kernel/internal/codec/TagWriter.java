package dev.alluvium.kernel.internal.codec;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.ByteArrayOutputStream;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.util.Collection;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Writes the kernel's serialised forms: a version byte, then fields that each have a tag byte, a
 * four-byte length and a payload. A tag may repeat, which makes a list. Tags 1 to 127 are required:
 * a reader that does not know one must refuse. Tags 128 to 255 may be passed over.
 */
public final class TagWriter {
  private final ByteArrayOutputStream out = new ByteArrayOutputStream();

  public TagWriter(int version) {
    out.write(version);
  }

  /** Writes nothing for null. */
  public TagWriter bytes(int tag, byte @Nullable [] value) {
    if (value != null) {
      out.write(tag);
      out.writeBytes(ByteBuffer.allocate(Integer.BYTES).putInt(value.length).array());
      out.writeBytes(value);
    }
    return this;
  }

  /** Writes nothing for null. */
  public TagWriter string(int tag, @Nullable String value) {
    return bytes(tag, value == null ? null : value.getBytes(UTF_8));
  }

  /** Writes nothing for null. */
  public TagWriter number(int tag, @Nullable Long value) {
    return bytes(tag, value == null ? null : BigInteger.valueOf(value).toByteArray());
  }

  public TagWriter strings(int tag, Collection<String> values) {
    values.forEach(value -> string(tag, value));
    return this;
  }

  /** One nested form for each entry: tag 1 is the key, and tag 2 the value unless that is null. */
  public TagWriter map(int tag, Map<String, ? extends @Nullable String> entries) {
    entries.forEach(
        (key, value) -> bytes(tag, new TagWriter(1).string(1, key).string(2, value).toBytes()));
    return this;
  }

  public byte[] toBytes() {
    return out.toByteArray();
  }
}
