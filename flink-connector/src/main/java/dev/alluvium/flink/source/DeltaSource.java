package dev.alluvium.flink.source;

import dev.alluvium.flink.NamedTable;
import dev.alluvium.flink.TableAccess;
import dev.alluvium.flink.internal.source.Choices;
import dev.alluvium.flink.internal.source.DeltaSplit;
import dev.alluvium.flink.internal.source.ReadPlan;
import dev.alluvium.flink.internal.source.SourceLineage;
import dev.alluvium.flink.internal.source.SplitSerializer;
import dev.alluvium.flink.internal.source.enumerator.DeltaEnumerator;
import dev.alluvium.flink.internal.source.enumerator.EnumeratorState;
import dev.alluvium.flink.internal.source.enumerator.EnumeratorStateSerializer;
import dev.alluvium.flink.internal.source.reader.DeltaReaders;
import dev.alluvium.flink.internal.source.reader.PassThroughWatermarks;
import dev.alluvium.kernel.engine.Location;
import dev.alluvium.kernel.scan.ScanRequest;
import dev.alluvium.kernel.scan.ScanTotals;
import dev.alluvium.kernel.types.StructType;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import org.apache.flink.api.common.eventtime.WatermarkStrategy;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.api.connector.source.Boundedness;
import org.apache.flink.api.connector.source.DynamicParallelismInference;
import org.apache.flink.api.connector.source.Source;
import org.apache.flink.api.connector.source.SourceReader;
import org.apache.flink.api.connector.source.SourceReaderContext;
import org.apache.flink.api.connector.source.SplitEnumerator;
import org.apache.flink.api.connector.source.SplitEnumeratorContext;
import org.apache.flink.api.java.typeutils.ResultTypeQueryable;
import org.apache.flink.core.io.SimpleVersionedSerializer;
import org.apache.flink.streaming.api.datastream.DataStreamSource;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.streaming.api.lineage.LineageVertexProvider;
import org.apache.flink.streaming.api.lineage.SourceLineageVertex;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.runtime.typeutils.InternalTypeInfo;
import org.apache.flink.table.types.logical.RowType;
import org.jspecify.annotations.Nullable;

/**
 * Reads a Delta table: one version, a range of commits, or a stream without end. Restored from a
 * checkpoint or a savepoint, at any parallelism, it goes on with the next row.
 *
 * <pre>{@code
 * DataStream<RowData> orders = DeltaSource.builder("/data/orders").continuous().build().stream(env);
 * }</pre>
 *
 * <p>Rows are views of immutable batches: they may be kept, but each keeps its batch in memory. The
 * types of splits and of state are not part of the API.
 */
public final class DeltaSource
    implements Source<RowData, DeltaSplit, EnumeratorState>,
        ResultTypeQueryable<RowData>,
        DynamicParallelismInference,
        LineageVertexProvider {
  private static final long serialVersionUID = 1L;
  private static final int SMALL_FILES_PER_TASK = 32;

  private final ReadPlan plan;
  private final @Nullable WatermarkStrategy<RowData> watermarks;

  DeltaSource(ReadPlan plan, @Nullable WatermarkStrategy<RowData> watermarks) {
    this.plan = plan;
    this.watermarks = watermarks;
  }

  /** Begins a source for the table at a URI or a local path. */
  public static DeltaSourceBuilder builder(String path) {
    return builder(Location.of(path));
  }

  public static DeltaSourceBuilder builder(Location table) {
    return new DeltaSourceBuilder(new TableAccess(table, Map.of()));
  }

  /** Begins a source for a table that a catalog knows. */
  public static DeltaSourceBuilder builder(NamedTable table) {
    return new DeltaSourceBuilder(TableAccess.find(table));
  }

  /** A builder with this source's choices, for which the latest version stays what it was. */
  public DeltaSourceBuilder toBuilder() {
    return new DeltaSourceBuilder(plan.choices(), plan.latestVersion());
  }

  /** Adds this source to a job, without event time. */
  public DataStreamSource<RowData> stream(StreamExecutionEnvironment env) {
    return env.fromSource(this, WatermarkStrategy.noWatermarks(), name());
  }

  /**
   * Adds this source to a job, with event time. The watermark is held until every reader has caught
   * up with the table, so that no row of the snapshot or of a backlog is late, and then moves on
   * all readers together. A strategy that is given to {@code fromSource} instead gets neither.
   */
  public DataStreamSource<RowData> stream(
      StreamExecutionEnvironment env, WatermarkStrategy<RowData> strategy) {
    return env.fromSource(
        new DeltaSource(plan, env.clean(strategy)), new PassThroughWatermarks(strategy), name());
  }

  public Location location() {
    return plan.location();
  }

  /** The columns and the condition that are read, as a transaction needs them to depend on it. */
  public ScanRequest request() {
    return plan.request();
  }

  /** The version that was latest at planning, if this source reads just that; else empty. */
  public OptionalLong latestVersionRead() {
    Choices choices = plan.choices();
    return choices.snapshot() == null && choices.end() == null && !choices.readsCommits()
        ? OptionalLong.of(plan.bounds().lastVersion())
        : OptionalLong.empty();
  }

  /** The fields of the rows: the columns, then the metadata columns. */
  public RowType rowType() {
    return plan.layout().produced();
  }

  /** All columns of the table, at the version for which this source was planned. */
  public StructType tableSchema() {
    return plan.tableSchema();
  }

  /**
   * Adds up the files of a source that reads one version, from the log; empty for any other source.
   * The number of rows is given only if a read of those files is sure to give that many.
   */
  public Optional<ScanTotals> totals() {
    return plan.totals();
  }

  @Override
  public Boundedness getBoundedness() {
    return plan.bounds().isBounded() ? Boundedness.BOUNDED : Boundedness.CONTINUOUS_UNBOUNDED;
  }

  @Override
  public TypeInformation<RowData> getProducedType() {
    return InternalTypeInfo.of(rowType());
  }

  @Override
  public SourceReader<RowData, DeltaSplit> createReader(SourceReaderContext context) {
    return DeltaReaders.create(context, plan, watermarks);
  }

  @Override
  public SplitEnumerator<DeltaSplit, EnumeratorState> createEnumerator(
      SplitEnumeratorContext<DeltaSplit> context) {
    return new DeltaEnumerator(context, plan, null, watermarks != null);
  }

  @Override
  public SplitEnumerator<DeltaSplit, EnumeratorState> restoreEnumerator(
      SplitEnumeratorContext<DeltaSplit> context, EnumeratorState state) {
    return new DeltaEnumerator(context, plan, state, watermarks != null);
  }

  @Override
  public SimpleVersionedSerializer<DeltaSplit> getSplitSerializer() {
    return new SplitSerializer();
  }

  @Override
  public SimpleVersionedSerializer<EnumeratorState> getEnumeratorCheckpointSerializer() {
    return new EnumeratorStateSerializer();
  }

  /** As many tasks as the data calls for, but no more than there are splits. */
  @Override
  public int inferParallelism(Context context) {
    int most = context.getParallelismInferenceUpperBound();
    if (plan.choices().limit() != Long.MAX_VALUE) {
      most = (int) Math.min(most, 1 + plan.choices().limit() / 1_000_000);
    }
    Optional<ScanTotals> totals = most == 1 ? Optional.empty() : totals();
    if (totals.isEmpty()) {
      return most;
    }
    long files = totals.get().files();
    long bytes = totals.get().bytes();
    long wanted =
        1
            + Math.max(
                bytes / Math.max(1, context.getDataVolumePerTask()), files / SMALL_FILES_PER_TASK);
    long splits = files + bytes / plan.tuning().splitBytes();
    return (int) Math.max(1, Math.min(most, Math.min(wanted, splits)));
  }

  @Override
  public SourceLineageVertex getLineageVertex() {
    return new SourceLineage(plan.location(), getBoundedness());
  }

  private String name() {
    return "Delta table " + plan.location();
  }
}
