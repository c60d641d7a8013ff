package dev.alluvium.kernel.internal.deletion;

import java.nio.ByteBuffer;
import java.util.Arrays;

/** ZeroMQ's Base85, which the log uses for UUIDs and inline deletion vectors. */
final class Z85 {
  private static final String ALPHABET =
      "0123456789abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ.-:+=^!/*?&<>()[]{}@%$#";
  private static final int BASE = 85;
  private static final int GROUP = 5;

  private Z85() {}

  /** Pads the bytes with zeros to a multiple of four. */
  static String encode(byte[] bytes) {
    ByteBuffer in = ByteBuffer.wrap(Arrays.copyOf(bytes, (bytes.length + 3) & ~3));
    char[] text = new char[in.remaining() / Integer.BYTES * GROUP];
    for (int start = 0; start < text.length; start += GROUP) {
      long value = Integer.toUnsignedLong(in.getInt());
      for (int i = GROUP - 1; i >= 0; i--) {
        text[start + i] = ALPHABET.charAt((int) (value % BASE));
        value /= BASE;
      }
    }
    return new String(text);
  }

  /** The bytes with their padding. Text that is not Z85 is an IllegalArgumentException. */
  static byte[] decode(String text) {
    if (text.length() % GROUP != 0) {
      throw new IllegalArgumentException("its Z85 text has a wrong length");
    }
    ByteBuffer out = ByteBuffer.allocate(text.length() / GROUP * Integer.BYTES);
    for (int start = 0; start < text.length(); start += GROUP) {
      long value = 0;
      for (int i = 0; i < GROUP; i++) {
        int digit = ALPHABET.indexOf(text.charAt(start + i));
        if (digit < 0) {
          throw new IllegalArgumentException("its text is not Z85");
        }
        value = value * BASE + digit;
      }
      out.putInt((int) value);
    }
    return out.array();
  }
}
