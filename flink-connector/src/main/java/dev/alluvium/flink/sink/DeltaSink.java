package dev.alluvium.flink.sink;

import static java.util.Objects.requireNonNull;

import dev.alluvium.flink.NamedTable;
import dev.alluvium.flink.TableAccess;
import dev.alluvium.flink.internal.TableDataset;
import dev.alluvium.flink.internal.sink.CommitPolicy;
import dev.alluvium.flink.internal.sink.JobShape;
import dev.alluvium.flink.internal.sink.RowWriter;
import dev.alluvium.flink.internal.sink.SinkTopology;
import dev.alluvium.flink.internal.sink.TargetTable;
import dev.alluvium.flink.internal.sink.UpsertTopology;
import dev.alluvium.flink.internal.sink.WrittenFileSerializer;
import dev.alluvium.kernel.engine.Location;
import dev.alluvium.kernel.errors.DeltaException;
import dev.alluvium.kernel.write.WriterOptions;
import dev.alluvium.kernel.write.WrittenFile;
import java.io.Serializable;
import java.util.List;
import java.util.Map;
import org.apache.flink.api.connector.sink2.Committer;
import org.apache.flink.api.connector.sink2.CommitterInitContext;
import org.apache.flink.api.connector.sink2.Sink;
import org.apache.flink.api.connector.sink2.SinkWriter;
import org.apache.flink.api.connector.sink2.SupportsCommitter;
import org.apache.flink.api.connector.sink2.WriterInitContext;
import org.apache.flink.core.io.SimpleVersionedSerializer;
import org.apache.flink.streaming.api.connector.sink2.CommittableMessage;
import org.apache.flink.streaming.api.connector.sink2.SupportsPreCommitTopology;
import org.apache.flink.streaming.api.connector.sink2.SupportsPreWriteTopology;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.lineage.LineageDataset;
import org.apache.flink.streaming.api.lineage.LineageVertex;
import org.apache.flink.streaming.api.lineage.LineageVertexProvider;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.types.logical.RowType;
import org.jspecify.annotations.Nullable;

/**
 * Writes rows to a Delta table exactly once: one atomic commit for each checkpoint, or one at the
 * end of a bounded job that takes no checkpoints.
 *
 * <pre>{@code
 * rows.sinkTo(DeltaSink.builder("/data/orders", rowType).partitionedBy("day").build())
 *     .uid("orders");
 * }</pre>
 *
 * <p>Give the sink a uid, so that its state is found again after the job is changed.
 */
public final class DeltaSink
    implements Sink<RowData>,
        PortableSink<RowData>,
        SupportsPreWriteTopology<RowData>,
        SupportsPreCommitTopology<WrittenFile, WrittenFile>,
        SupportsCommitter<WrittenFile>,
        LineageVertexProvider {
  private static final long serialVersionUID = 1L;

  private final Settings settings;

  /** Set while Flink builds the job's graph, which is before it serialises the sink. */
  private @Nullable JobShape job;

  /**
   * What the builder settled.
   *
   * @param defaultBuffer whether each writer replaces the buffer size of {@code files} by its own
   * @param key the fields of the primary key; empty to append
   * @param shuffleColumns the partition columns among the rows' fields
   */
  record Settings(
      TargetTable target,
      CommitPolicy policy,
      WriterOptions files,
      boolean defaultBuffer,
      Shuffle shuffle,
      List<String> key,
      List<String> shuffleColumns)
      implements Serializable {}

  DeltaSink(Settings settings) {
    this.settings = settings;
  }

  /**
   * Starts to describe a sink.
   *
   * @param tablePath a URI or a local path
   * @param rowType the type of the rows. Its fields match the table's columns by name, ignoring
   *     case, and may have narrower types. It is the schema of a table that has to be created.
   */
  public static DeltaSinkBuilder builder(String tablePath, RowType rowType) {
    return builder(Location.of(tablePath), rowType);
  }

  /** As {@link #builder(String, RowType)}. */
  public static DeltaSinkBuilder builder(Location table, RowType rowType) {
    return new DeltaSinkBuilder(new TableAccess(table, Map.of()), rowType);
  }

  /** As {@link #builder(String, RowType)}, for a table that its catalog has already. */
  public static DeltaSinkBuilder builder(NamedTable table, RowType rowType) {
    return new DeltaSinkBuilder(TableAccess.find(table), rowType);
  }

  /** Whether the rows never end, so that a sink can commit them only at checkpoints. */
  public static boolean isEndless(DataStream<?> rows) {
    return JobShape.endlessSource(rows).isPresent();
  }

  /** Refuses now a job that a sink would refuse later, since it could not append exactly once. */
  public static void checkJob(DataStream<?> rows) {
    JobShape.of(rows, new CommitPolicy(null, false));
  }

  @Override
  public DataStream<RowData> addPreWriteTopology(DataStream<RowData> input) {
    try {
      job = JobShape.of(input, settings.policy());
    } catch (DeltaException e) {
      throw e.inTable(settings.target().location());
    }
    if (!settings.key().isEmpty()) {
      return UpsertTopology.shuffle(input, settings.target().rows(), settings.key());
    }
    boolean auto = settings.shuffle() == Shuffle.AUTO;
    if (settings.shuffleColumns().isEmpty()
        || settings.shuffle() == Shuffle.NONE
        || (auto && job.batch())) {
      return input;
    }
    return SinkTopology.shuffle(input, settings.target().rows(), settings.shuffleColumns(), auto);
  }

  @Override
  public SinkWriter<RowData> createWriter(WriterInitContext context) {
    WriterOptions files = settings.files();
    if (settings.defaultBuffer()) {
      long buffer = job().defaultBufferBytes(context.getTaskInfo().getNumberOfParallelSubtasks());
      files =
          new WriterOptions(
              files.compression(), files.targetFileBytes(), files.maxFileRows(), buffer);
    }
    return new RowWriter(settings.target(), settings.key(), job(), files, context.metricGroup());
  }

  @Override
  public DataStream<CommittableMessage<WrittenFile>> addPreCommitTopology(
      DataStream<CommittableMessage<WrittenFile>> files) {
    return SinkTopology.commit(
        settings.key().isEmpty() ? files : UpsertTopology.locate(files, settings.target().access()),
        settings.target(),
        settings.policy(),
        job());
  }

  @Override
  public SimpleVersionedSerializer<WrittenFile> getWriteResultSerializer() {
    return new WrittenFileSerializer();
  }

  @Override
  public Committer<WrittenFile> createCommitter(CommitterInitContext context) {
    return SinkTopology.idleCommitter();
  }

  @Override
  public SimpleVersionedSerializer<WrittenFile> getCommittableSerializer() {
    return new WrittenFileSerializer();
  }

  @Override
  public LineageVertex getLineageVertex() {
    LineageDataset dataset = new TableDataset(settings.target().location());
    return () -> List.of(dataset);
  }

  private JobShape job() {
    return requireNonNull(job, "A DeltaSink works only through DataStream.sinkTo.");
  }
}
