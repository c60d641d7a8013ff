package dev.alluvium.sql.internal.sink;

import dev.alluvium.flink.sink.Compaction;
import dev.alluvium.flink.sink.DeltaSinkBuilder;
import dev.alluvium.flink.sink.OnRewind;
import dev.alluvium.flink.sink.Shuffle;
import dev.alluvium.kernel.engine.ParquetOptions.Compression;
import dev.alluvium.kernel.write.WriterOptions;
import dev.alluvium.sql.internal.options.Option;
import dev.alluvium.sql.internal.options.Parsers;
import dev.alluvium.sql.internal.options.TableOptions;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import org.apache.flink.configuration.MemorySize;

/** The options of a table that is written. */
public final class SinkOptions {
  /** Whether rows are added, or replace those with their key. */
  public enum Mode {
    APPEND,
    UPSERT
  }

  enum OverwriteMode {
    DYNAMIC,
    STATIC
  }

  private enum Evolution {
    NONE,
    MERGE
  }

  private enum Rolling {
    SIZE,
    COUNT
  }

  public static final Option<Mode> MODE =
      Option.of("sink.mode", Parsers.choice(Mode.class)).also("write.mode");
  static final Option<Integer> PARALLELISM = Option.of("sink.parallelism", Parsers::positiveInt);
  static final Option<String> UID = Option.of("sink.uid", Parsers::text).also("uid");
  static final Option<String> NAME = Option.of("sink.name", Parsers::text).also("name");
  static final Option<OverwriteMode> OVERWRITE_MODE =
      Option.of("sink.overwrite-mode", Parsers.choice(OverwriteMode.class))
          .also("partitionOverwriteMode");

  private static final Option<Long> TARGET_FILE_SIZE =
      Option.of("sink.target-file-size", Parsers::bytes)
          .also("file_rolling.size", orUnlimited(Parsers::bytes));
  private static final Option<Long> MAX_FILE_ROWS =
      Option.of("sink.max-file-rows", Parsers::positive)
          .also("file_rolling.count", orUnlimited(Parsers::positive));
  private static final Option<Rolling> ROLLING =
      Option.of("file_rolling.strategy", Parsers.choice(Rolling.class));
  private static final Option<Compression> COMPRESSION =
      Option.of("sink.compression", Parsers.choice(Compression.class));
  static final Option<Long> BUFFER_SIZE = Option.of("sink.buffer-size", Parsers::bytes);
  private static final Option<Shuffle> SHUFFLE =
      Option.of("sink.shuffle", Parsers.choice(Shuffle.class));
  private static final Option<Evolution> EVOLUTION =
      Option.of("sink.schema-evolution", Parsers.choice(Evolution.class))
          .also(
              "schema_evolution.mode",
              Parsers.choice(Map.of("no", Evolution.NONE, "newcolumn", Evolution.MERGE)))
          .also("mergeSchema", value -> Parsers.flag(value) ? Evolution.MERGE : Evolution.NONE);
  private static final Option<Compaction> COMPACTION =
      Option.of("sink.compaction", Parsers.choice(Compaction.class));
  private static final Option<OnRewind> ON_REWIND =
      Option.of("sink.on-rewind", Parsers.choice(OnRewind.class));

  public static final List<Option<?>> ALL =
      List.of(
          MODE,
          PARALLELISM,
          UID,
          NAME,
          TARGET_FILE_SIZE,
          MAX_FILE_ROWS,
          ROLLING,
          COMPRESSION,
          BUFFER_SIZE,
          SHUFFLE,
          EVOLUTION,
          OVERWRITE_MODE,
          COMPACTION,
          ON_REWIND);

  private SinkOptions() {}

  static void refuseUnsupported(TableOptions options, boolean hasPrimaryKey) {
    if (options.get(MODE).equals(Optional.of(Mode.UPSERT)) && !hasPrimaryKey) {
      throw options.error(
          "'%s' = 'upsert' needs a key. Declare a PRIMARY KEY (...) NOT ENFORCED."
              .formatted(options.spellingOf(MODE)));
    }
  }

  /** Passes on the options that are given, and that need nothing from the statement. */
  static void configure(DeltaSinkBuilder sink, TableOptions options) {
    sink.partitionedBy(options.partitionColumns().toArray(String[]::new));
    options.properties().forEach(sink::tableProperty);
    fileBytes(options).map(MemorySize::new).ifPresent(sink::targetFileSize);
    fileRows(options).ifPresent(sink::maxFileRows);
    options.get(COMPRESSION).ifPresent(sink::compression);
    options.get(BUFFER_SIZE).map(MemorySize::new).ifPresent(sink::bufferSize);
    options.get(SHUFFLE).ifPresent(sink::shuffle);
    options.get(EVOLUTION).map(Evolution.MERGE::equals).ifPresent(sink::mergeSchema);
    options.get(COMPACTION).ifPresent(sink::compaction);
    options.get(ON_REWIND).ifPresent(sink::onRewind);
  }

  /** How the files of a DELETE or an UPDATE are written. */
  static WriterOptions files(TableOptions options) {
    WriterOptions usual = WriterOptions.DEFAULT;
    return new WriterOptions(
        options.get(COMPRESSION).orElse(usual.compression()),
        fileBytes(options).orElse(usual.targetFileBytes()),
        fileRows(options).orElse(usual.maxFileRows()),
        options.get(BUFFER_SIZE).orElse(usual.bufferBytes()));
  }

  private static Optional<Long> fileBytes(TableOptions options) {
    return options
        .get(TARGET_FILE_SIZE)
        .filter(size -> !options.get(ROLLING).equals(Optional.of(Rolling.COUNT)));
  }

  private static Optional<Long> fileRows(TableOptions options) {
    return options
        .get(MAX_FILE_ROWS)
        .filter(rows -> !options.get(ROLLING).equals(Optional.of(Rolling.SIZE)));
  }

  /** Delta's own connector turns a limit off with a negative number. */
  private static Function<String, Long> orUnlimited(Function<String, Long> parser) {
    return value -> value.strip().matches("-\\d+") ? Long.MAX_VALUE : parser.apply(value);
  }
}
