package dev.alluvium.clusters;

import dev.alluvium.kernel.DeltaTable;
import dev.alluvium.kernel.data.Batch;
import dev.alluvium.kernel.engine.Engine;
import dev.alluvium.kernel.engine.Location;
import dev.alluvium.kernel.types.Primitive;
import dev.alluvium.kernel.types.StructField;
import dev.alluvium.kernel.types.StructType;
import dev.alluvium.kernel.write.DataWriter;
import dev.alluvium.kernel.write.Operation;
import dev.alluvium.kernel.write.TableDefinition;
import dev.alluvium.kernel.write.Transaction;
import dev.alluvium.kernel.write.WriterOptions;
import java.util.List;
import java.util.stream.LongStream;

/** A table of the ids from 0 up, to which the test appends while a job copies it. */
final class GrowingTable {
  private static final StructType SCHEMA =
      StructType.of(StructField.of("id", Primitive.LONG), StructField.of("part", Primitive.INT));
  private static final int ROWS_PER_COMMIT = 500;

  private final Engine engine;
  private final DeltaTable table;
  private long rows;

  GrowingTable(Engine engine, Location location) {
    this.engine = engine;
    this.table = DeltaTable.at(engine, location);
    table.create(TableDefinition.of(SCHEMA)).commit();
    append();
  }

  long rows() {
    return rows;
  }

  void append() {
    List<List<Object>> next =
        LongStream.range(rows, rows + ROWS_PER_COMMIT)
            .mapToObj(id -> List.<Object>of(id, (int) (id % 3)))
            .toList();
    Transaction commit = table.snapshot().begin(Operation.APPEND);
    try (DataWriter writer = commit.writeSpec().open(engine, SCHEMA, WriterOptions.DEFAULT)) {
      writer.write(Batch.ofRows(SCHEMA, next));
      writer.flush().forEach(commit::add);
    }
    commit.commit();
    rows += ROWS_PER_COMMIT;
  }
}
