package dev.alluvium.flink.sink;

import static dev.alluvium.flink.sink.SinkCluster.await;
import static dev.alluvium.flink.sink.TestTable.range;
import static org.assertj.core.api.Assertions.assertThat;

import dev.alluvium.flink.sink.SinkCluster.Job;
import dev.alluvium.flink.source.DeltaSource;
import dev.alluvium.kernel.maintenance.VacuumRequest;
import dev.alluvium.testkit.FaultyStorage.Fault;
import dev.alluvium.testkit.StorageCall;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Supplier;
import org.apache.flink.metrics.Counter;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.runtime.typeutils.InternalTypeInfo;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Jobs that compact. Each row has a file of its own, so that a tier fills at once. */
class SinkCompactionTest {
  @RegisterExtension static final SinkCluster CLUSTER = new SinkCluster();

  private static final String THREAD = "alluvium-sink-compaction";

  private final TestTable table = TestTable.inMemory().create(Map.of());
  private final Feed feed = new Feed();
  private long sent;

  @Test
  void aTailingReaderGetsEachRowOnceThroughFailuresOfTheJobAndOfCompaction() throws Exception {
    TestTable copy = TestTable.inMemory();
    DeltaSource tail =
        DeltaSource.builder(table.location)
            .continuous()
            .pollInterval(Duration.ofMillis(20))
            .build();
    Job reader =
        CLUSTER.submit(CLUSTER.manual(1), env -> tail.stream(env).sinkTo(copy.sink().build()));
    Job job =
        CLUSTER.submit(
            SinkCluster.restarting(CLUSTER.manual(4)),
            feed,
            DeltaSink.builder(table.location, TestTable.ROWS));

    table.faults.failAlways(
        call -> compacts() && call.kind() == StorageCall.Kind.CREATE, Fault.BEFORE);
    commitUntil(job, () -> count(job, "compactionFailures") > 0);
    assertThat(optimizes()).isZero();

    AtomicInteger calls = new AtomicInteger();
    table.faults.failAlways(
        call -> compacts() && TestTable.isCommit(call) && calls.incrementAndGet() % 2 == 1,
        Fault.AFTER);
    commitUntil(job, () -> count(job, "compactions") > 0);
    feed.failOnce();
    long before = optimizes();
    commitUntil(job, () -> optimizes() > before + 1 && table.liveFiles() < 20);
    job.stop(true);

    table.assertExactly(range(0, sent));
    await(() -> reader.checkpoint() != null && copy.ids().size() >= sent);
    copy.assertExactly(range(0, sent));
    await(
        () ->
            Thread.getAllStackTraces().keySet().stream()
                .noneMatch(t -> t.getName().equals(THREAD)));
  }

  @Test
  void aStuckRewriteHoldsUpNeitherCheckpointsNorASavepoint() throws Exception {
    CountDownLatch stuck = new CountDownLatch(1);
    table.faults.follow(
        call -> {
          if (compacts() && call.kind() == StorageCall.Kind.CREATE) {
            stuck.countDown();
            try {
              new CountDownLatch(1).await();
            } catch (InterruptedException e) {
              return Fault.BEFORE;
            }
          }
          return Fault.NONE;
        });
    Job job = CLUSTER.submit(CLUSTER.manual(4), feed, table.sink().compaction(Compaction.OWN));
    commitUntil(job, () -> stuck.getCount() == 0);
    commit(job);

    job.stop(false);

    table.assertExactly(range(0, sent));
    assertThat(optimizes()).isZero();
  }

  @Test
  void theChoiceMayChangeAtASavepointAndOnlyAllTakesOtherWritersFiles() throws Exception {
    range(-10, 0).forEach(id -> table.append(id, id + 1));
    Job none = start(null, Compaction.NONE);
    commitUntil(none, () -> sent >= 12);
    String saved = none.stop(false);
    assertThat(table.liveFiles()).isEqualTo(22);

    Job own = start(saved, Compaction.OWN);
    commit(own);
    await(() -> optimizes() == 1);
    saved = own.stop(false);
    assertThat(table.liveFiles()).isEqualTo(11);

    Job all = start(saved, Compaction.ALL);
    commit(all);
    await(() -> optimizes() == 2);
    saved = all.stop(false);
    assertThat(table.liveFiles()).isEqualTo(2);

    table.cleanLog();
    table
        .delta
        .snapshot()
        .vacuum(VacuumRequest.DEFAULT.retaining(Duration.ZERO).forced())
        .execute();
    commit(start(saved, Compaction.NONE));
    table.assertExactly(range(-10, sent));
  }

  @Test
  void steadyUpsertsAreCompactedAndKeepOneRowForEachKey() throws Exception {
    TestTable upserted = TestTable.inMemory();
    DeltaSink sink = DeltaSink.builder(upserted.location, TestTable.ROWS).primaryKey("id").build();
    // Each rewrite waits for a later upsert, which deletes rows of its files.
    upserted.faults.follow(
        call -> {
          if (compacts()
              && call.kind() == StorageCall.Kind.CREATE
              && call.location().name().endsWith(".parquet")) {
            long version = upserted.version();
            await(() -> Thread.currentThread().isInterrupted() || upserted.version() > version);
          }
          return Fault.NONE;
        });
    Job job =
        CLUSTER.submit(
            CLUSTER.manual(4),
            env ->
                feed.unbounded(env)
                    .<RowData>map(
                        row -> GenericRowData.of(keyOf(row.getLong(0)), (int) row.getLong(0)),
                        InternalTypeInfo.of(TestTable.ROWS))
                    .setParallelism(1)
                    .sinkTo(sink));
    await(
        () -> {
          sent += 16;
          feed.sendUpTo(sent);
          job.checkpoint();
          return count(job, "compactions") >= 3;
        });
    job.stop(false);

    Map<Long, List<Object>> model = new HashMap<>();
    range(0, sent).forEach(n -> model.put(keyOf(n), List.of(keyOf(n), n.intValue())));
    assertThat(upserted.rows()).containsExactlyInAnyOrderElementsOf(model.values());
    assertThat(count(job, "compactionsDropped") + count(job, "compactionFailures")).isZero();
    assertThat(upserted.logLines())
        .anyMatch(line -> line.matches("\\{\"add.*\"dataChange\":false.*\"cardinality\".*"));
  }

  /** Every other row replaces one of an earlier checkpoint. */
  private static long keyOf(long n) {
    return n % 2 == 0 ? n : Math.max(0, n / 4 * 2);
  }

  /** The sink has no uid, so its state is found by the shape of the job. */
  private Job start(@Nullable String savepoint, Compaction choice) throws Exception {
    return CLUSTER.submit(
        savepoint == null ? CLUSTER.manual(4) : CLUSTER.from(savepoint, 4),
        env -> feed.unbounded(env).rebalance().sinkTo(table.sink().compaction(choice).build()));
  }

  private void commit(Job job) throws Exception {
    sent += 4;
    feed.sendUpTo(sent);
    job.checkpoint();
    await(() -> table.ids().contains(sent - 1));
  }

  private void commitUntil(Job job, Supplier<Boolean> done) {
    await(
        () -> {
          commit(job);
          return done.get();
        });
  }

  private long optimizes() {
    return table.logLines().filter(line -> line.contains("\"operation\":\"OPTIMIZE\"")).count();
  }

  private static long count(Job job, String metric) {
    return job.metrics("Delta commit", metric).stream()
        .mapToLong(counter -> ((Counter) counter).getCount())
        .sum();
  }

  private static boolean compacts() {
    return Thread.currentThread().getName().equals(THREAD);
  }
}
