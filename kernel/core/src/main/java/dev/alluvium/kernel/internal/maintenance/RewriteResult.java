package dev.alluvium.kernel.internal.maintenance;

import dev.alluvium.kernel.internal.actions.DeletionVector;
import dev.alluvium.kernel.internal.codec.TagReader;
import dev.alluvium.kernel.internal.codec.TagWriter;
import dev.alluvium.kernel.maintenance.MaintenanceResult;
import java.util.List;
import java.util.stream.IntStream;

/**
 * The files that a task wrote.
 *
 * @param physicalRows of each input, deleted ones included
 * @param outputs in the order of their rows, if the task keeps that
 */
record RewriteResult(RewriteTask task, List<Long> physicalRows, List<Output> outputs)
    implements MaintenanceResult {

  private static final int TASK = 1;
  private static final int PHYSICAL_ROWS = 2;
  private static final int OUTPUT = 3;

  /** A new data file, by its path as the log will spell it. */
  record Output(String path, long size, long modificationTime, long rows, String stats) {
    private static final int PATH = 1;
    private static final int SIZE = 2;
    private static final int MODIFICATION_TIME = 3;
    private static final int ROWS = 4;
    private static final int STATS = 5;

    static Output decode(byte[] bytes) {
      TagReader in = new TagReader(MaintenanceForms.RESULT, bytes, MaintenanceForms.VERSION, STATS);
      return new Output(
          in.string(PATH),
          in.number(SIZE),
          in.number(MODIFICATION_TIME),
          in.number(ROWS),
          in.string(STATS));
    }

    byte[] encode() {
      return new TagWriter(MaintenanceForms.VERSION)
          .string(PATH, path)
          .number(SIZE, size)
          .number(MODIFICATION_TIME, modificationTime)
          .number(ROWS, rows)
          .string(STATS, stats)
          .toBytes();
    }
  }

  static RewriteResult decode(byte[] bytes) {
    TagReader in = new TagReader(MaintenanceForms.RESULT, bytes, MaintenanceForms.VERSION, OUTPUT);
    RewriteResult result =
        new RewriteResult(
            RewriteTask.decode(in.bytes(TASK)),
            in.numbers(PHYSICAL_ROWS),
            in.all(OUTPUT).stream().map(Output::decode).toList());
    if (!result.addsUp()) {
      throw in.damaged("its rows do not add up");
    }
    return result;
  }

  /** The live rows that one input had when it was copied. */
  long copiedRows(int input) {
    DeletionVector deleted = task.inputs().get(input).deleted();
    return physicalRows.get(input) - (deleted == null ? 0 : deleted.cardinality());
  }

  /** Whether the outputs have as many rows as were live in the inputs. */
  boolean addsUp() {
    return physicalRows.size() == task.inputs().size()
        && IntStream.range(0, physicalRows.size()).mapToLong(this::copiedRows).sum()
            == outputs.stream().mapToLong(Output::rows).sum();
  }

  @Override
  public byte[] toBytes() {
    TagWriter out = new TagWriter(MaintenanceForms.VERSION).bytes(TASK, task.encode().toBytes());
    physicalRows.forEach(rows -> out.number(PHYSICAL_ROWS, rows));
    outputs.forEach(output -> out.bytes(OUTPUT, output.encode()));
    return MaintenanceForms.wrap(MaintenanceForms.OPTIMIZE, out);
  }
}
