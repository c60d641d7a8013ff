package dev.alluvium.flink.source;

import static org.assertj.core.api.Assertions.assertThat;

import dev.alluvium.kernel.errors.DeltaException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;
import java.util.function.Function;
import java.util.function.Predicate;
import org.apache.flink.api.common.state.ListState;
import org.apache.flink.api.common.state.ListStateDescriptor;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.configuration.CheckpointingOptions;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.configuration.RestartStrategyOptions;
import org.apache.flink.configuration.StateRecoveryOptions;
import org.apache.flink.core.execution.JobClient;
import org.apache.flink.core.execution.SavepointFormatType;
import org.apache.flink.runtime.state.StateInitializationContext;
import org.apache.flink.runtime.state.StateSnapshotContext;
import org.apache.flink.runtime.testutils.MiniClusterResourceConfiguration;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.streaming.api.functions.ProcessFunction;
import org.apache.flink.streaming.api.functions.sink.v2.DiscardingSink;
import org.apache.flink.streaming.api.operators.AbstractStreamOperator;
import org.apache.flink.streaming.api.operators.OneInputStreamOperator;
import org.apache.flink.streaming.api.watermark.Watermark;
import org.apache.flink.streaming.runtime.streamrecord.StreamRecord;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.data.binary.BinaryRowData;
import org.apache.flink.test.junit5.MiniClusterExtension;
import org.apache.flink.util.Collector;
import org.apache.flink.util.ExceptionUtils;

/**
 * A job that records a source's rows in its own state, so that the record is rolled back with the
 * source. It can be slowed, failed, stopped and restored.
 */
final class SourceJob implements AutoCloseable {
  private static final Map<String, SourceJob> JOBS = new ConcurrentHashMap<>();

  final Configuration config =
      new Configuration().set(RestartStrategyOptions.RESTART_STRATEGY, "none");
  final AtomicInteger failures = new AtomicInteger();
  final AtomicLong watermark = new AtomicLong(Long.MIN_VALUE);
  final AtomicInteger lateRows = new AtomicInteger();
  final Set<Integer> readersWithRows = ConcurrentHashMap.newKeySet();

  private final String id = UUID.randomUUID().toString();
  private final Map<Integer, List<String>> recorded = new ConcurrentHashMap<>();
  private final Set<String> failAt = ConcurrentHashMap.newKeySet();
  private volatile boolean slow;
  private boolean shuffles = true;
  private JobClient client;

  static MiniClusterExtension cluster(Configuration config) {
    return new MiniClusterExtension(
        new MiniClusterResourceConfiguration.Builder()
            .setConfiguration(config)
            .setNumberSlotsPerTaskManager(4)
            .build());
  }

  /** The rows of a source that ends. */
  static List<String> read(DeltaSourceBuilder source, int parallelism) throws Exception {
    try (SourceJob job = new SourceJob().start(source, parallelism)) {
      return job.finish();
    }
  }

  static void await(BooleanSupplier condition) {
    long deadline = System.nanoTime() + Duration.ofMinutes(2).toNanos();
    while (!condition.getAsBoolean()) {
      assertThat(deadline - System.nanoTime()).as("time left to wait").isPositive();
      LockSupport.parkNanos(2_000_000);
    }
  }

  SourceJob checkpointed() {
    config.set(CheckpointingOptions.CHECKPOINTING_INTERVAL, Duration.ofMillis(40));
    return this;
  }

  /** Fails a reader once at each of these rows, and restarts. */
  SourceJob failingAt(String... rows) {
    failAt.addAll(List.of(rows));
    config.set(RestartStrategyOptions.RESTART_STRATEGY, "fixed-delay");
    config.set(RestartStrategyOptions.RESTART_STRATEGY_FIXED_DELAY_ATTEMPTS, rows.length);
    // Flink exits the JVM if a region restarts while its coordinator is still taking a checkpoint.
    config.set(
        RestartStrategyOptions.RESTART_STRATEGY_FIXED_DELAY_DELAY,
        Duration.ofMillis(shuffles ? 100 : 500));
    return this;
  }

  /** Makes each row take a millisecond. */
  SourceJob slow(boolean on) {
    slow = on;
    return this;
  }

  /** Makes each reader a failover region of its own. */
  SourceJob withoutShuffle() {
    shuffles = false;
    return this;
  }

  SourceJob start(DeltaSourceBuilder source, int parallelism) throws Exception {
    DeltaSource built = source.build();
    return start(env -> built.stream(env).uid("source"), parallelism);
  }

  SourceJob start(Function<StreamExecutionEnvironment, DataStream<RowData>> source, int parallelism)
      throws Exception {
    JOBS.put(id, this);
    StreamExecutionEnvironment env = StreamExecutionEnvironment.getExecutionEnvironment(config);
    env.setParallelism(parallelism).setBufferTimeout(5).getConfig().enableObjectReuse();
    int recorders = shuffles ? 1 : parallelism;
    source
        .apply(env)
        .process(new Describe(id))
        .transform("Recorder", Types.STRING, new Recorder(id))
        .uid("recorder")
        .setParallelism(recorders)
        .sinkTo(new DiscardingSink<>())
        .setParallelism(recorders);
    client = env.executeAsync();
    return this;
  }

  List<String> rows() {
    List<String> all = new ArrayList<>();
    recorded.values().forEach(all::addAll);
    return all;
  }

  /** Waits until the record passes the test, and fails if the job does. */
  List<String> until(Predicate<List<String>> done) {
    CompletableFuture<?> result = client.getJobExecutionResult();
    await(() -> done.test(rows()) || result.isDone());
    if (result.isDone()) {
      result.join();
    }
    return rows();
  }

  List<String> untilRows(int count) {
    return until(rows -> rows.size() >= count);
  }

  List<String> finish() throws Exception {
    client.getJobExecutionResult().get();
    return rows();
  }

  /** Waits for the job to fail, and gives the kernel's exception. */
  DeltaException failure() {
    CompletableFuture<Throwable> ended =
        client.getJobExecutionResult().handle((result, error) -> error);
    await(ended::isDone);
    Throwable thrown = ended.join();
    return ExceptionUtils.findThrowable(thrown, DeltaException.class)
        .orElseThrow(() -> new AssertionError("Not a Delta failure", thrown));
  }

  /** Stops with a savepoint, from which the next {@code start} goes on. */
  SourceJob stop(Path savepoints) throws Exception {
    await(() -> tryStop(savepoints));
    finish();
    return this;
  }

  /** Flink refuses a savepoint until every task is running. */
  private boolean tryStop(Path savepoints) {
    CompletableFuture<String> path =
        client.stopWithSavepoint(
            false, savepoints.toUri().toString(), SavepointFormatType.CANONICAL);
    Throwable error = path.handle((done, thrown) -> thrown).join();
    if (error != null
        && ExceptionUtils.findThrowableWithMessage(error, "Not all required tasks").isPresent()) {
      return false;
    }
    config.set(StateRecoveryOptions.SAVEPOINT_PATH, path.join());
    return true;
  }

  @Override
  public void close() {
    CompletableFuture<?> result = client.getJobExecutionResult();
    if (!result.isDone()) {
      client.cancel().exceptionally(alreadyOver -> null).join();
      result.exceptionally(cancelled -> null).join();
    }
    JOBS.remove(id);
  }

  private static final class Describe extends ProcessFunction<RowData, String> {
    private static final long serialVersionUID = 1L;
    private final String id;

    Describe(String id) {
      this.id = id;
    }

    @Override
    public void processElement(RowData row, Context context, Collector<String> out) {
      SourceJob job = JOBS.get(id);
      // Rows that have crossed the network no longer print their values.
      String text =
          row instanceof BinaryRowData
              ? "+I(%s,%s)".formatted(row.getLong(0), row.getString(1))
              : row.toString();
      if (job.failAt.remove(text)) {
        if (!job.shuffles) {
          // Other readers may take over its splits before this one's record is rolled back.
          job.recorded.remove(getRuntimeContext().getTaskInfo().getIndexOfThisSubtask());
        }
        job.failures.incrementAndGet();
        throw new IllegalStateException("Induced failure at " + text);
      }
      if (job.slow) {
        LockSupport.parkNanos(1_000_000);
      }
      job.readersWithRows.add(getRuntimeContext().getTaskInfo().getIndexOfThisSubtask());
      out.collect(text);
    }
  }

  private static final class Recorder extends AbstractStreamOperator<String>
      implements OneInputStreamOperator<String, String> {
    private static final long serialVersionUID = 1L;
    private final String id;
    private transient ListState<String> state;
    private transient List<String> rows;
    private long watermark = Long.MIN_VALUE;

    Recorder(String id) {
      this.id = id;
    }

    @Override
    public void initializeState(StateInitializationContext context) throws Exception {
      state =
          context
              .getOperatorStateStore()
              .getListState(new ListStateDescriptor<>("rows", Types.STRING));
      rows = Collections.synchronizedList(new ArrayList<>());
      state.get().forEach(rows::add);
      JOBS.get(id).recorded.put(getRuntimeContext().getTaskInfo().getIndexOfThisSubtask(), rows);
    }

    @Override
    public void snapshotState(StateSnapshotContext context) throws Exception {
      state.update(rows);
    }

    @Override
    public void processElement(StreamRecord<String> row) {
      if (row.hasTimestamp() && row.getTimestamp() <= watermark) {
        JOBS.get(id).lateRows.incrementAndGet();
      }
      rows.add(row.getValue());
    }

    @Override
    public void processWatermark(Watermark mark) {
      watermark = mark.getTimestamp();
      JOBS.get(id).watermark.set(watermark);
    }
  }
}
