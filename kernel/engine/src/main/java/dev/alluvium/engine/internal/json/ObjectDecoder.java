package dev.alluvium.engine.internal.json;

import com.fasterxml.jackson.core.JsonParseException;
import com.fasterxml.jackson.core.JsonParser;
import dev.alluvium.kernel.data.BytesBuilder;
import dev.alluvium.kernel.data.StructsBuilder;
import dev.alluvium.kernel.types.StructField;
import dev.alluvium.kernel.types.StructType;
import java.io.IOException;
import java.util.HashMap;
import java.util.Map;

/** Appends objects to a struct column, and skips the fields that it lacks without decoding them. */
final class ObjectDecoder implements ValueReader.Decoder {
  private final StructsBuilder column;
  private final ValueReader[] fields;
  private final Map<String, Integer> positions = new HashMap<>();

  ObjectDecoder(String name, StructsBuilder column, boolean lenient) {
    StructType layout = StructType.layoutOf(column.type());
    this.column = column;
    this.fields = new ValueReader[layout.size()];
    for (int i = 0; i < fields.length; i++) {
      StructField field = layout.field(i);
      String path = name.isEmpty() ? field.name() : name + "." + field.name();
      positions.put(field.name(), i);
      fields[i] =
          StreamingJson.isRaw(field)
              ? ValueReader.raw(path, (BytesBuilder) column.field(i))
              : ValueReader.of(path, column.field(i), lenient);
    }
  }

  @Override
  public boolean append(JsonParser parser) throws IOException {
    if (!parser.isExpectedStartObjectToken()) {
      return false;
    }
    int row = column.size();
    for (String name = parser.nextFieldName(); name != null; name = parser.nextFieldName()) {
      Integer position = positions.get(name);
      parser.nextToken();
      if (position == null) {
        parser.skipChildren();
      } else if (column.field(position).size() > row) {
        throw new JsonParseException(parser, "the field '" + name + "' appears twice");
      } else {
        fields[position].read(parser);
      }
    }
    for (int i = 0; i < fields.length; i++) {
      if (column.field(i).size() == row) {
        column.field(i).appendNull();
      }
    }
    column.endStruct();
    return true;
  }
}
