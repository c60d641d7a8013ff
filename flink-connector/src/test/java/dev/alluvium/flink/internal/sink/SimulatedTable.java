package dev.alluvium.flink.internal.sink;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.alluvium.engine.DefaultEngine;
import dev.alluvium.kernel.DeltaTable;
import dev.alluvium.kernel.Snapshot;
import dev.alluvium.kernel.data.Batch;
import dev.alluvium.kernel.engine.Engine;
import dev.alluvium.kernel.engine.Evaluator;
import dev.alluvium.kernel.engine.JsonHandler;
import dev.alluvium.kernel.engine.Location;
import dev.alluvium.kernel.engine.ParquetHandler;
import dev.alluvium.kernel.engine.ParquetOptions;
import dev.alluvium.kernel.engine.Storage;
import dev.alluvium.kernel.types.Primitive;
import dev.alluvium.kernel.types.StructField;
import dev.alluvium.kernel.types.StructType;
import dev.alluvium.kernel.write.DataWriter;
import dev.alluvium.kernel.write.Operation;
import dev.alluvium.kernel.write.TableDefinition;
import dev.alluvium.kernel.write.Upkeep;
import dev.alluvium.kernel.write.WriteSpec;
import dev.alluvium.kernel.write.WriterOptions;
import dev.alluvium.kernel.write.WrittenFile;
import dev.alluvium.testkit.FaultyStorage;
import dev.alluvium.testkit.InMemoryStorage;
import java.io.UncheckedIOException;
import java.nio.file.NoSuchFileException;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.LongStream;

/**
 * A table in memory, with a clock of its own and a stock of real data files. A history gives each
 * file its meaning, so the files are written once and serve every history.
 */
final class SimulatedTable {
  static final Location ROOT = Location.of("memory://simulation/table");
  private static final StructType SCHEMA = StructType.of(StructField.of("id", Primitive.LONG));
  private static final int FILES = 96;
  private static final Pattern ADDED = Pattern.compile("\\{\"add\":.*?\"path\":\"([^\"]+)\"");

  private final Stock stock;
  private final InMemoryStorage store;
  private Instant now = Instant.parse("2030-01-01T00:00:00Z");
  private int filesUsed;

  final FaultyStorage faults;

  /** Through the faults. */
  final Engine engine;

  /** Around the faults. */
  final DeltaTable direct;

  /** A new table's first commit, and files that may be added to it. */
  static final class Stock {
    private final InMemoryStorage store = new InMemoryStorage();
    private final List<WrittenFile> files;
    private final Map<String, Integer> numbers = new HashMap<>();

    Stock(Map<String, String> properties) {
      Engine engine = DefaultEngine.on(store);
      DeltaTable table = DeltaTable.at(engine, ROOT);
      table.create(new TableDefinition(SCHEMA, List.of(), properties)).commit();
      WriterOptions oneRowEach =
          new WriterOptions(ParquetOptions.Compression.NONE, 1 << 20, 1, 1 << 24);
      WriteSpec spec = table.snapshot().begin(Operation.APPEND).writeSpec();
      try (DataWriter writer = spec.open(engine, SCHEMA, oneRowEach)) {
        writer.write(Batch.ofRows(SCHEMA, LongStream.range(0, FILES).mapToObj(List::of).toList()));
        files = writer.flush();
      }
      files.forEach(file -> numbers.put(file.location().name(), numbers.size()));
    }
  }

  SimulatedTable(Stock stock) {
    Clock clock =
        new Clock() {
          @Override
          public Instant instant() {
            return now;
          }

          @Override
          public ZoneId getZone() {
            return ZoneOffset.UTC;
          }

          @Override
          public Clock withZone(ZoneId zone) {
            return this;
          }
        };
    this.stock = stock;
    this.store = new InMemoryStorage(clock);
    this.faults = new FaultyStorage(store);
    this.engine = new Timed(DefaultEngine.on(faults), clock);
    this.direct = DeltaTable.at(new Timed(DefaultEngine.on(store), clock), ROOT);
    copy(commitFile(0));
  }

  void advance(Duration time) {
    now = now.plus(time);
  }

  /** Puts the next file of the stock into the table's directory, and returns its number. */
  int stage() {
    copy(file(filesUsed).location());
    return filesUsed++;
  }

  WrittenFile file(int number) {
    return stock.files.get(number);
  }

  /** The number of each file that the log adds, as often as it does so. */
  List<Integer> added() {
    List<Integer> added = new ArrayList<>();
    for (long version = 1; store.find(commitFile(version)).isPresent(); version++) {
      Matcher add = ADDED.matcher(new String(read(store, commitFile(version)), UTF_8));
      while (add.find()) {
        added.add(stock.numbers.get(add.group(1)));
      }
    }
    return added;
  }

  /** Leaves a log checkpoint of the latest version, and no commit before that version. */
  void cleanLog() {
    Snapshot latest = direct.snapshot();
    latest.perform(Upkeep.CHECKPOINT);
    store.delete(
        LongStream.range(0, latest.version()).mapToObj(SimulatedTable::commitFile).toList());
  }

  void dropCommit(long version) {
    store.delete(List.of(commitFile(version)));
  }

  private void copy(Location file) {
    store.put(file, read(stock.store, file));
  }

  private static byte[] read(InMemoryStorage from, Location file) {
    try {
      return from.get(file);
    } catch (NoSuchFileException e) {
      throw new UncheckedIOException(e);
    }
  }

  private static Location commitFile(long version) {
    String digits = Long.toString(version);
    return ROOT.child("_delta_log/" + "0".repeat(20 - digits.length()) + digits + ".json");
  }

  private record Timed(Engine inner, Clock clock) implements Engine {
    @Override
    public Storage storage() {
      return inner.storage();
    }

    @Override
    public JsonHandler json() {
      return inner.json();
    }

    @Override
    public ParquetHandler parquet() {
      return inner.parquet();
    }

    @Override
    public Evaluator evaluator() {
      return inner.evaluator();
    }

    @Override
    public void close() {}
  }
}
