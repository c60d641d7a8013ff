package dev.alluvium.flink.internal.source.reader;

import dev.alluvium.flink.internal.source.DeltaSplit;
import dev.alluvium.flink.internal.source.Retries;
import dev.alluvium.kernel.data.Cursor;
import dev.alluvium.kernel.engine.Location;
import dev.alluvium.kernel.errors.DeltaException;
import java.util.ArrayDeque;
import java.util.Deque;
import org.apache.flink.connector.base.source.reader.RecordsWithSplitIds;
import org.apache.flink.connector.base.source.reader.splitreader.SplitReader;
import org.apache.flink.connector.base.source.reader.splitreader.SplitsChange;
import org.jspecify.annotations.Nullable;

/** Reads splits one after another. After a storage error it goes on from the last whole batch. */
final class DeltaSplitReader implements SplitReader<RowRun, DeltaSplit> {
  private final SplitOpener opener;
  private final Retries retries;
  private final Location table;
  private final Deque<DeltaSplit> splits = new ArrayDeque<>();
  private @Nullable Cursor<RowRun> runs;

  DeltaSplitReader(SplitOpener opener, Retries retries, Location table) {
    this.opener = opener;
    this.retries = retries;
    this.table = table;
  }

  @Override
  public RecordsWithSplitIds<RowRun> fetch() {
    try {
      return retries.call(this::next, this::close);
    } catch (DeltaException e) {
      throw e.inTable(table);
    }
  }

  private Fetch next() {
    DeltaSplit split = splits.getFirst();
    if (runs == null) {
      runs = opener.open(split);
    }
    RowRun run = runs.next();
    if (run == null) {
      close();
    }
    splits.removeFirst();
    if (run != null) {
      splits.addFirst(run.afterAll());
    }
    return new Fetch(split.splitId(), run);
  }

  @Override
  public void handleSplitsChanges(SplitsChange<DeltaSplit> change) {
    splits.addAll(change.splits());
  }

  /** A fetch waits for nothing but storage, and closing the reader ends its retries. */
  @Override
  public void wakeUp() {}

  @Override
  public void close() {
    Cursor<RowRun> open = runs;
    runs = null;
    if (open != null) {
      open.close();
    }
  }
}
