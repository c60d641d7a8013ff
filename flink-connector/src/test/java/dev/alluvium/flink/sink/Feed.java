package dev.alluvium.flink.sink;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import org.apache.flink.api.common.eventtime.WatermarkStrategy;
import org.apache.flink.api.connector.source.Boundedness;
import org.apache.flink.api.connector.source.ReaderOutput;
import org.apache.flink.api.connector.source.Source;
import org.apache.flink.api.connector.source.SourceReader;
import org.apache.flink.api.connector.source.SourceReaderContext;
import org.apache.flink.api.connector.source.SourceSplit;
import org.apache.flink.api.connector.source.SplitEnumerator;
import org.apache.flink.api.connector.source.SplitEnumeratorContext;
import org.apache.flink.core.io.InputStatus;
import org.apache.flink.core.io.SimpleVersionedSerializer;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.runtime.typeutils.InternalTypeInfo;

/** A replayable source of rows with rising ids, which gives only as many as a test has released. */
final class Feed {
  private static final Map<UUID, Feed> FEEDS = new ConcurrentHashMap<>();

  private final UUID key = UUID.randomUUID();
  private final long first;
  private final AtomicBoolean failure = new AtomicBoolean();
  private final AtomicInteger readers = new AtomicInteger();
  private volatile long limit;
  private volatile long emitted = -1;
  private volatile boolean ended;

  Feed() {
    this(0);
  }

  Feed(long first) {
    this.first = first;
    FEEDS.put(key, this);
  }

  static RowData row(long id) {
    return GenericRowData.of(id, Math.floorMod(id, 3));
  }

  DataStream<RowData> unbounded(StreamExecutionEnvironment env) {
    return rows(env, Boundedness.CONTINUOUS_UNBOUNDED);
  }

  DataStream<RowData> bounded(StreamExecutionEnvironment env) {
    return rows(env, Boundedness.BOUNDED);
  }

  /** Releases the ids below this one, and waits until the job has them. */
  void sendUpTo(long end) {
    limit = end;
    SinkCluster.await(() -> emitted >= end);
  }

  /** Releases the ids below this one, for a job that has not started. */
  Feed released(long end) {
    limit = end;
    return this;
  }

  void end() {
    ended = true;
  }

  /** Fails the job, and waits until the feed has been replayed. */
  void failOnce() {
    failure.set(true);
    SinkCluster.await(() -> !failure.get() && emitted >= limit);
  }

  /** Waits until the job has restarted, and has been given every released id again. */
  void awaitReplay() {
    SinkCluster.await(() -> readers.get() > 1 && emitted >= limit);
  }

  private DataStream<RowData> rows(StreamExecutionEnvironment env, Boundedness boundedness) {
    emitted = -1;
    return env.fromSource(
            new FeedSource(key, boundedness),
            WatermarkStrategy.noWatermarks(),
            "feed",
            InternalTypeInfo.of(TestTable.ROWS))
        .uid("feed-" + first)
        .setParallelism(1);
  }

  private record Position(long next) implements SourceSplit {
    @Override
    public String splitId() {
      return "only";
    }
  }

  private static final class Positions implements SimpleVersionedSerializer<Position> {
    @Override
    public int getVersion() {
      return 1;
    }

    @Override
    public byte[] serialize(Position position) {
      return ByteBuffer.allocate(Long.BYTES).putLong(position.next()).array();
    }

    @Override
    public Position deserialize(int version, byte[] bytes) {
      return new Position(ByteBuffer.wrap(bytes).getLong());
    }
  }

  private record FeedSource(UUID key, Boundedness boundedness)
      implements Source<RowData, Position, Position> {
    @Override
    public Boundedness getBoundedness() {
      return boundedness;
    }

    @Override
    public SourceReader<RowData, Position> createReader(SourceReaderContext context) {
      return FEEDS.get(key).new Reader();
    }

    @Override
    public SplitEnumerator<Position, Position> createEnumerator(
        SplitEnumeratorContext<Position> context) {
      return new IdleEnumerator();
    }

    @Override
    public SplitEnumerator<Position, Position> restoreEnumerator(
        SplitEnumeratorContext<Position> context, Position state) {
      return new IdleEnumerator();
    }

    @Override
    public SimpleVersionedSerializer<Position> getSplitSerializer() {
      return new Positions();
    }

    @Override
    public SimpleVersionedSerializer<Position> getEnumeratorCheckpointSerializer() {
      return new Positions();
    }
  }

  /** The one reader makes its own split. */
  private static final class IdleEnumerator implements SplitEnumerator<Position, Position> {
    @Override
    public void start() {}

    @Override
    public void handleSplitRequest(int subtask, String host) {}

    @Override
    public void addSplitsBack(List<Position> splits, int subtask) {}

    @Override
    public void addReader(int subtask) {}

    @Override
    public Position snapshotState(long checkpointId) {
      return new Position(0);
    }

    @Override
    public void close() {}
  }

  private final class Reader implements SourceReader<RowData, Position> {
    private long next = first;

    Reader() {
      emitted = -1;
      readers.incrementAndGet();
    }

    @Override
    public InputStatus pollNext(ReaderOutput<RowData> output) throws IOException {
      if (failure.get()) {
        emitted = -1;
        failure.set(false);
        throw new IOException("induced failure");
      }
      boolean last = ended;
      if (next < limit) {
        output.collect(row(next++));
        emitted = next;
        return InputStatus.MORE_AVAILABLE;
      }
      emitted = next;
      return last ? InputStatus.END_OF_INPUT : InputStatus.NOTHING_AVAILABLE;
    }

    @Override
    public CompletableFuture<Void> isAvailable() {
      return new CompletableFuture<Void>().completeOnTimeout(null, 3, TimeUnit.MILLISECONDS);
    }

    @Override
    public List<Position> snapshotState(long checkpointId) {
      return List.of(new Position(next));
    }

    @Override
    public void addSplits(List<Position> splits) {
      next = splits.get(0).next();
    }

    @Override
    public void start() {}

    @Override
    public void notifyNoMoreSplits() {}

    @Override
    public void close() {}
  }
}
