package dev.alluvium.kernel.internal.upkeep;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.alluvium.kernel.actions.Metadata;
import dev.alluvium.kernel.data.Batch;
import dev.alluvium.kernel.data.ColumnBuilder;
import dev.alluvium.kernel.data.ColumnData;
import dev.alluvium.kernel.data.HeapBooleans;
import dev.alluvium.kernel.data.HeapStructs;
import dev.alluvium.kernel.data.Selection;
import dev.alluvium.kernel.engine.Engine;
import dev.alluvium.kernel.errors.DeltaException;
import dev.alluvium.kernel.internal.actions.ActionShapes;
import dev.alluvium.kernel.internal.actions.NamedColumn;
import dev.alluvium.kernel.internal.features.TableProperty;
import dev.alluvium.kernel.internal.log.TableState;
import dev.alluvium.kernel.internal.schema.ColumnMapping;
import dev.alluvium.kernel.internal.skipping.FileStatistics;
import dev.alluvium.kernel.internal.skipping.Partitioning;
import dev.alluvium.kernel.internal.skipping.StatisticsShape;
import dev.alluvium.kernel.internal.writer.StatisticsColumns;
import dev.alluvium.kernel.types.ColumnPath;
import dev.alluvium.kernel.types.DecimalType;
import dev.alluvium.kernel.types.DeltaType;
import dev.alluvium.kernel.types.Primitive;
import dev.alluvium.kernel.types.StructField;
import dev.alluvium.kernel.types.StructType;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;

/**
 * Turns replayed adds into a checkpoint's, a column at a time. Statistics are converted to the
 * forms that the table asks for, so that none is lost when an older checkpoint had only the other
 * form.
 */
final class CheckpointAdds {
  private static final String PARSED_PARTITIONS = "partitionValues_parsed";

  private final Engine engine;
  private final Partitioning partitioning;
  private final StructType stats;
  private final StructField written;

  CheckpointAdds(TableState state) {
    Metadata metadata = state.metadata();
    ColumnMapping mapping = ColumnMapping.of(state.protocol(), metadata);
    engine = state.engine();
    partitioning =
        Partitioning.of(metadata.schema(), metadata.partitionColumns(), mapping, ZoneOffset.UTC);
    stats = statsShape(metadata, mapping, partitioning);
    StructField add = ActionShapes.ADD;
    boolean asStruct = TableProperty.STATS_AS_STRUCT.get(metadata);
    // With both forms off the text stays, because deletion vectors need the row count.
    if (asStruct && !TableProperty.STATS_AS_JSON.get(metadata)) {
      add = ActionShapes.without(add, "stats");
    }
    if (asStruct) {
      add = FileStatistics.withParsed(add, stats);
    }
    if (asStruct && partitioning.columns().size() > 0) {
      List<StructField> values =
          partitioning.columns().fields().stream()
              .map(f -> StructField.of(mapping.physicalName(f), f.type()))
              .toList();
      add = ActionShapes.with(add, StructField.of(PARSED_PARTITIONS, new StructType(values)));
    }
    written = add;
  }

  /** The add column to ask of an older checkpoint. */
  StructField toRead() {
    return FileStatistics.withParsed(ActionShapes.ADD, stats);
  }

  StructField toWrite() {
    return written;
  }

  /** The column of {@link #toWrite} for the batch's selected adds. */
  ColumnData convert(Batch batch) {
    NamedColumn add = NamedColumn.of(batch).field("add");
    int size = batch.size();
    Selection rows = batch.selection();
    List<ColumnData> fields = new ArrayList<>();
    for (StructField field : ((StructType) written.type()).fields()) {
      fields.add(
          switch (field.name()) {
            case "dataChange" -> new HeapBooleans(new boolean[size], null);
            case "stats" -> statsText(add, size, rows);
            case FileStatistics.PARSED -> FileStatistics.read(engine, add, size, rows, stats);
            case PARSED_PARTITIONS ->
                new HeapStructs(
                    partitioning.columns().fields().stream()
                        .map(f -> partitioning.read(f, add, size, rows))
                        .toList(),
                    null);
            default -> requireNonNull(add.field(field.name()).data());
          });
    }
    return new HeapStructs(fields, null);
  }

  private ColumnData statsText(NamedColumn add, int size, Selection rows) {
    NamedColumn text = add.field("stats");
    NamedColumn parsed = add.field(FileStatistics.PARSED);
    ColumnData original = requireNonNull(text.data());
    Selection onlyParsed = rows.filter(row -> text.isNull(row) && !parsed.isNull(row));
    if (onlyParsed.count() == 0) {
      return original;
    }
    ByteArrayOutputStream lines = new ByteArrayOutputStream();
    List<ColumnData> columns =
        stats.names().stream().map(name -> requireNonNull(parsed.field(name).data())).toList();
    try {
      engine.json().write(new Batch(stats, size, columns, onlyParsed), lines);
    } catch (IOException e) {
      throw DeltaException.ofIo("write statistics as JSON", e);
    }
    Iterator<String> converted = lines.toString(UTF_8).lines().iterator();
    ColumnBuilder merged = ColumnBuilder.of(Primitive.STRING);
    int next = 0;
    for (int row = 0; row < size; row++) {
      if (next < onlyParsed.count() && onlyParsed.row(next) == row) {
        merged.appendValue(converted.next());
        next++;
      } else if (add.isNull(row)) {
        merged.appendNull();
      } else {
        merged.appendFrom(original, row);
      }
    }
    return merged.build();
  }

  private static StructType statsShape(
      Metadata metadata, ColumnMapping mapping, Partitioning partitioning) {
    StructType data =
        new StructType(
            metadata.schema().fields().stream()
                .filter(f -> !partitioning.contains(ColumnPath.of(f.name())))
                .toList());
    StructType physical = mapping.toPhysical(data);
    StatisticsShape shape = new StatisticsShape();
    for (ColumnPath column : StatisticsColumns.of(data, mapping, metadata, List.of())) {
      DeltaType type = physical.find(column).orElseThrow().type();
      if (type instanceof DecimalType
          || (type instanceof Primitive primitive && hasBounds(primitive))) {
        shape.add("minValues", column, type);
        shape.add("maxValues", column, type);
      }
      shape.add("nullCount", column, Primitive.LONG);
    }
    return shape.build().plus(StructField.of("tightBounds", Primitive.BOOLEAN));
  }

  private static boolean hasBounds(Primitive type) {
    return switch (type) {
      case BYTE, SHORT, INT, LONG, FLOAT, DOUBLE, STRING, DATE, TIMESTAMP, TIMESTAMP_NTZ -> true;
      case BOOLEAN, BINARY, VARIANT, VOID, INTERVAL_YEAR_MONTH, INTERVAL_DAY_TIME -> false;
    };
  }
}
