package dev.alluvium.bundle.aws;

import dev.alluvium.engine.DefaultEngine;
import dev.alluvium.kernel.DeltaTable;
import dev.alluvium.kernel.engine.Engine;
import dev.alluvium.kernel.engine.Location;
import dev.alluvium.kernel.types.Primitive;
import dev.alluvium.kernel.types.StructField;
import dev.alluvium.kernel.types.StructType;
import dev.alluvium.kernel.write.TableDefinition;
import java.io.IOException;
import java.io.OutputStream;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Makes each kind of request. Its arguments are a bucket's address, then options as key=value. */
public final class UseS3 {
  private UseS3() {}

  public static void main(String[] args) throws IOException {
    Map<String, String> options = new HashMap<>();
    for (String option : List.of(args).subList(1, args.length)) {
      options.put(option.split("=", 2)[0], option.split("=", 2)[1]);
    }
    Location root = Location.of(args[0]);
    StructType schema = StructType.of(StructField.of("id", Primitive.LONG));
    try (Engine engine = DefaultEngine.create(options)) {
      DeltaTable table = DeltaTable.at(engine, root.child("table"));
      table.create(TableDefinition.of(schema)).commit();
      if (!table.snapshot().schema().equals(schema)) {
        throw new AssertionError("The table was not read back.");
      }
      try (OutputStream out = engine.storage().create(root.child("large"))) {
        out.write(new byte[9 << 20]);
      }
      engine.storage().delete(List.of(root.child("large")));
    }
  }
}
