package dev.alluvium.kernel.transactions;

import static org.assertj.core.api.Assertions.assertThat;

import dev.alluvium.engine.DefaultEngine;
import dev.alluvium.kernel.DeltaTable;
import dev.alluvium.kernel.Snapshot;
import dev.alluvium.kernel.engine.Engine;
import dev.alluvium.kernel.engine.Location;
import dev.alluvium.kernel.engine.ParquetOptions;
import dev.alluvium.kernel.engine.ParquetSink;
import dev.alluvium.kernel.expressions.Condition;
import dev.alluvium.kernel.internal.actions.ActionKind;
import dev.alluvium.kernel.internal.actions.ActionRows;
import dev.alluvium.kernel.internal.actions.AddFile;
import dev.alluvium.kernel.types.StructType;
import dev.alluvium.kernel.write.Operation;
import dev.alluvium.kernel.write.Transaction;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class LargeOverwriteTest {
  private static final int FILES = 1_000_000;

  @Test
  void overwritesAMillionFilesInASmallHeap(@TempDir Path dir) throws Exception {
    Path output = dir.resolve("output.txt");
    Process child =
        new ProcessBuilder(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-Xmx96m",
                "-XX:+UseSerialGC",
                "-XX:TieredStopAtLevel=1",
                "-cp",
                System.getProperty("java.class.path"),
                getClass().getName(),
                dir.toString())
            .redirectErrorStream(true)
            .redirectOutput(output.toFile())
            .start();
    try {
      assertThat(child.waitFor(5, TimeUnit.MINUTES)).isTrue();
    } finally {
      child.destroyForcibly();
    }

    assertThat(child.exitValue()).as(Files.readString(output)).isZero();
    try (Stream<String> lines = Files.lines(dir.resolve("_delta_log/%020d.json".formatted(2)))) {
      assertThat(lines.filter(line -> line.startsWith("{\"remove\"")).count()).isEqualTo(FILES);
    }
  }

  public static void main(String[] args) throws IOException {
    Path dir = Path.of(args[0]);
    try (Engine engine = DefaultEngine.create()) {
      DeltaTable table = DeltaTable.at(engine, Location.of(dir));
      table.create(Orders.BY_REGION).commit();
      writeCheckpoint(engine, table.snapshot(), dir);
      Transaction overwrite = table.snapshot().begin(Operation.OVERWRITE);
      overwrite.overwrite(Condition.TRUE);
      overwrite.commit();
    }
  }

  /** Makes version 1 a checkpoint that lists all the files. */
  private static void writeCheckpoint(Engine engine, Snapshot empty, Path dir) throws IOException {
    StructType shape = ActionKind.shape(ActionKind.PROTOCOL, ActionKind.METADATA, ActionKind.ADD);
    Files.writeString(dir.resolve("_delta_log/%020d.json".formatted(1)), "{\"commitInfo\":{}}");
    try (OutputStream out =
        Files.newOutputStream(dir.resolve("_delta_log/%020d.checkpoint.parquet".formatted(1)))) {
      ParquetSink sink =
          engine
              .parquet()
              .create(out, shape, new ParquetOptions(ParquetOptions.Compression.NONE, 4 << 20));
      ActionRows rows = new ActionRows(shape, sink::append);
      rows.add(ActionKind.PROTOCOL, empty.protocol());
      rows.add(ActionKind.METADATA, empty.metadata());
      Map<String, @Nullable String> partition = Map.of("region", "eu");
      for (int i = 0; i < FILES; i++) {
        rows.add(
            ActionKind.ADD,
            new AddFile(
                i + ".parquet", partition, 1, 1, true, null, Map.of(), null, null, null, null));
      }
      rows.flush();
      sink.finish();
    }
  }
}
