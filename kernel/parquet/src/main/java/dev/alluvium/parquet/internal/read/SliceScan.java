package dev.alluvium.parquet.internal.read;

import dev.alluvium.kernel.data.Batch;
import dev.alluvium.kernel.engine.FileBatch;
import dev.alluvium.kernel.engine.FileSlice;
import dev.alluvium.kernel.expressions.Condition;
import dev.alluvium.kernel.types.StructType;
import dev.alluvium.parquet.internal.read.column.Binder;
import dev.alluvium.parquet.internal.read.convert.LegacyCalendar;
import dev.alluvium.parquet.internal.read.file.FileBytes;
import dev.alluvium.parquet.internal.read.file.Footer;
import dev.alluvium.parquet.internal.read.file.StoredRowGroup;
import dev.alluvium.parquet.internal.read.page.Decompressors;
import dev.alluvium.parquet.internal.read.prune.Pruner;
import dev.alluvium.parquet.internal.read.prune.RowRange;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.Iterator;
import org.jspecify.annotations.Nullable;

/** Walks the row groups of a slice, and in each the rows that are wanted. */
final class SliceScan {
  private final FileSlice slice;
  private final Iterator<StoredRowGroup> groups;
  private final BatchReader reader;
  private final Pruner pruner;
  private final Deque<RowRange> ranges = new ArrayDeque<>();
  private long groupFirstRow;

  SliceScan(
      FileBytes file,
      FileSlice slice,
      StructType schema,
      Condition hint,
      Decompressors decompressors) {
    Footer footer = Footer.read(file);
    LegacyCalendar calendar = LegacyCalendar.of(footer);
    this.slice = slice;
    this.groups = footer.rowGroups().iterator();
    this.reader =
        new BatchReader(file, new Binder(footer.schema(), calendar), schema, decompressors);
    this.pruner = new Pruner(file, footer, calendar, schema, hint);
  }

  @Nullable FileBatch next() {
    while (ranges.isEmpty()) {
      if (!groups.hasNext()) {
        return null;
      }
      plan(groups.next());
    }
    RowRange range = ranges.removeFirst();
    Batch batch = reader.read(range);
    if (range.start() + batch.size() < range.end()) {
      ranges.addFirst(new RowRange(range.start() + batch.size(), range.end()));
    }
    return new FileBatch(slice.file(), groupFirstRow + range.start(), batch);
  }

  private void plan(StoredRowGroup group) {
    long from = slice.fromRow() - group.firstRow();
    if (group.midpoint() < slice.start()
        || group.midpoint() >= slice.end()
        || from >= group.rows()) {
      return;
    }
    for (RowRange range : pruner.keep(group)) {
      if (range.end() > from) {
        ranges.add(new RowRange(Math.max(from, range.start()), range.end()));
      }
    }
    if (!ranges.isEmpty()) {
      groupFirstRow = group.firstRow();
      reader.start(group);
    }
  }
}
