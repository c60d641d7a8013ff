package dev.alluvium.flink.internal.sink;

import dev.alluvium.flink.internal.OpenTable;
import dev.alluvium.flink.internal.data.RowCopier;
import dev.alluvium.kernel.Snapshot;
import dev.alluvium.kernel.errors.DeltaException;
import dev.alluvium.kernel.errors.ErrorCode;
import dev.alluvium.kernel.write.DataWriter;
import dev.alluvium.kernel.write.UpsertWriter;
import dev.alluvium.kernel.write.WriteSpec;
import dev.alluvium.kernel.write.WriterOptions;
import dev.alluvium.kernel.write.WrittenFile;
import java.time.Duration;
import java.util.BitSet;
import java.util.Collection;
import java.util.List;
import org.apache.flink.api.connector.sink2.CommittingSinkWriter;
import org.apache.flink.metrics.groups.SinkWriterMetricGroup;
import org.apache.flink.table.data.RowData;
import org.apache.flink.types.RowKind;
import org.jspecify.annotations.Nullable;

/**
 * One of the sink's parallel writers. It has no state: each checkpoint closes all of its files and
 * hands them on, so the job can be rescaled freely.
 */
final class RowWriter implements CommittingSinkWriter<RowData, WrittenFile> {
  private static final int MAX_BATCH_ROWS = 4096;
  private static final long MAX_BATCH_BYTES = 2L << 20;

  private final TargetTable target;
  private final List<String> key;
  private final JobShape job;
  private final WriterOptions options;
  private final SinkWriterMetricGroup metrics;
  private final long batchBytes;

  /** The rows in the copier that delete their key. */
  private final BitSet deletes = new BitSet();

  private @Nullable OpenTable open;
  private @Nullable Output output;
  private volatile long lastFlushMillis;

  private record Output(RowCopier copier, DataWriter files) {}

  /** With no key, it appends. */
  RowWriter(
      TargetTable target,
      List<String> key,
      JobShape job,
      WriterOptions options,
      SinkWriterMetricGroup metrics) {
    this.target = target;
    this.key = key;
    this.job = job;
    this.metrics = metrics;
    this.batchBytes = Math.min(MAX_BATCH_BYTES, options.bufferBytes() / 16);
    // The arrays of a batch that is being built may be twice as large as its rows.
    this.options = options.withBufferBytes(options.bufferBytes() - 2 * batchBytes);
    metrics.setCurrentSendTimeGauge(() -> lastFlushMillis);
  }

  @Override
  public void write(RowData row, Context context) throws InterruptedException {
    try {
      RowKind kind = row.getRowKind();
      if (kind != RowKind.INSERT && key.isEmpty()) {
        throw new DeltaException(
            ErrorCode.UNSUPPORTED_FEATURE,
            "The sink got a row of kind %s, but without a primary key it only appends."
                    .formatted(kind)
                + " Give it a key, or inserts only.");
      }
      Output out = output != null ? output : openOutput();
      // An update may change the key, so its old row is a delete too.
      if (kind == RowKind.DELETE || kind == RowKind.UPDATE_BEFORE) {
        deletes.set(out.copier().rows());
      }
      out.copier().copy(row);
      if (out.copier().rows() == MAX_BATCH_ROWS || out.copier().bytes() >= batchBytes) {
        handOver(out);
      }
    } catch (DeltaException e) {
      throw failure(e);
    }
  }

  /** Flink calls {@link #prepareCommit} after each flush, and that does the work. */
  @Override
  public void flush(boolean endOfInput) {}

  @Override
  public Collection<WrittenFile> prepareCommit() {
    if (output == null) {
      return List.of();
    }
    long start = System.nanoTime();
    try {
      handOver(output);
      List<WrittenFile> files = output.files().flush();
      files.forEach(file -> metrics.getNumBytesSendCounter().inc(file.sizeInBytes()));
      lastFlushMillis = Duration.ofNanos(System.nanoTime() - start).toMillis();
      return files;
    } catch (DeltaException e) {
      throw failure(e);
    }
  }

  @Override
  public void close() {
    try {
      if (output != null) {
        output.files().close();
      }
    } finally {
      if (open != null) {
        open.close();
      }
    }
  }

  /**
   * Only the commit operator knows whether a missing table is new or has vanished, so it is the one
   * to create it. In batch mode it starts after the writers, but there nothing is ever restored.
   */
  private Output openOutput() throws InterruptedException {
    open = target.access().open();
    Retries retries = Retries.standard(() -> {});
    Snapshot snapshot =
        job.batch()
            ? target.prepare(open.table(), retries)
            : target.awaitPrepared(open.table(), retries);
    WriteSpec spec = target.writeSpec(snapshot);
    RowCopier copier = target.copierFor(spec);
    output =
        new Output(
            copier,
            key.isEmpty()
                ? spec.open(open.engine(), copier.schema(), options)
                : spec.openUpserts(open.engine(), copier.schema(), key, options));
    return output;
  }

  private void handOver(Output out) {
    int rows = out.copier().rows();
    if (rows > 0) {
      if (out.files() instanceof UpsertWriter upserts) {
        upserts.write(out.copier().take(), deletes::get);
        deletes.clear();
      } else {
        out.files().write(out.copier().take());
      }
      metrics.getNumRecordsSendCounter().inc(rows);
    }
  }

  private DeltaException failure(DeltaException cause) {
    metrics.getNumRecordsSendErrorsCounter().inc();
    return cause.inTable(target.location());
  }
}
