package dev.alluvium.engine.internal.json;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import dev.alluvium.kernel.data.BytesBuilder;
import java.io.IOException;
import java.io.StringWriter;

/** Appends text to string columns. */
final class Strings {
  private Strings() {}

  /**
   * Appends the text of a scalar.
   *
   * @param exact refuses half of a surrogate pair, which a writer leaves when it cuts a bound
   *     badly, rather than put a stand-in for it
   */
  static boolean append(JsonParser parser, BytesBuilder column, boolean exact) throws IOException {
    if (!parser.currentToken().isScalarValue()) {
      return false;
    }
    char[] chars = parser.getTextCharacters();
    int start = parser.getTextOffset();
    int length = parser.getTextLength();
    int bits = 0;
    for (int i = 0; i < length; i++) {
      bits |= chars[start + i];
    }
    if (bits < 0x80) {
      int target = column.reserve(length);
      byte[] buffer = column.buffer();
      for (int i = 0; i < length; i++) {
        buffer[target + i] = (byte) chars[start + i];
      }
      return true;
    }
    String text = new String(chars, start, length);
    byte[] encoded = text.getBytes(UTF_8);
    if (exact && !new String(encoded, UTF_8).equals(text)) {
      return false;
    }
    column.append(encoded);
    return true;
  }

  /** Appends the JSON of any value. Numbers keep their spelling. */
  static boolean appendJson(JsonParser parser, BytesBuilder column) throws IOException {
    StringWriter text = new StringWriter();
    try (JsonGenerator out = StreamingJson.JSON.createGenerator(text)) {
      do {
        JsonToken token =
            out.getOutputContext().inRoot() ? parser.currentToken() : parser.nextToken();
        if (token.isNumeric()) {
          out.writeNumber(parser.getText());
        } else {
          out.copyCurrentEvent(parser);
        }
      } while (!out.getOutputContext().inRoot());
    }
    column.append(text.toString().getBytes(UTF_8));
    return true;
  }
}
