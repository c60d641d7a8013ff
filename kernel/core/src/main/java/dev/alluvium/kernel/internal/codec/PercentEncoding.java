package dev.alluvium.kernel.internal.codec;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.HexFormat;

/** URI escapes in paths. Unlike in a form, a plus sign stands for itself. */
public final class PercentEncoding {
  private static final String UNESCAPED = "/-_.~!$&'()*+,;=@";
  private static final HexFormat HEX = HexFormat.of().withUpperCase();

  private PercentEncoding() {}

  /** Decodes once. A percent sign that starts no escape stays as it is. */
  public static String decode(String text) {
    if (text.indexOf('%') < 0) {
      return text;
    }
    byte[] bytes = text.getBytes(UTF_8);
    int length = 0;
    int next = 0;
    while (next < bytes.length) {
      if (bytes[next] == '%'
          && next + 2 < bytes.length
          && HexFormat.isHexDigit(bytes[next + 1])
          && HexFormat.isHexDigit(bytes[next + 2])) {
        bytes[length++] =
            (byte)
                (HexFormat.fromHexDigit(bytes[next + 1]) << 4
                    | HexFormat.fromHexDigit(bytes[next + 2]));
        next += 3;
      } else {
        bytes[length++] = bytes[next++];
      }
    }
    return new String(bytes, 0, length, UTF_8);
  }

  /** Escapes a literal path, keeping its slashes. */
  public static String encodePath(String path) {
    StringBuilder escaped = new StringBuilder(path.length());
    for (byte b : path.getBytes(UTF_8)) {
      if (b > 0 && (Character.isLetterOrDigit(b) || UNESCAPED.indexOf(b) >= 0)) {
        escaped.append((char) b);
      } else {
        escaped.append('%').append(HEX.toHexDigits(b));
      }
    }
    return escaped.toString();
  }
}
