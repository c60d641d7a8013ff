package dev.alluvium.flink.source;

import static dev.alluvium.flink.source.SampleTable.id;
import static dev.alluvium.flink.source.SampleTable.inserts;
import static dev.alluvium.flink.source.SampleTable.rows;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.alluvium.kernel.errors.DeltaException;
import dev.alluvium.kernel.errors.ErrorCode;
import dev.alluvium.kernel.expressions.Condition.Op;
import dev.alluvium.kernel.scan.MetadataColumn;
import dev.alluvium.kernel.write.TableDefinition;
import dev.alluvium.testkit.FaultyStorage;
import dev.alluvium.testkit.StorageCall;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.time.Instant;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;
import org.apache.flink.api.common.RuntimeExecutionMode;
import org.apache.flink.api.connector.source.Boundedness;
import org.apache.flink.api.connector.source.DynamicFilteringInfo;
import org.apache.flink.api.connector.source.DynamicParallelismInference;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.configuration.ExecutionOptions;
import org.apache.flink.configuration.MemorySize;
import org.apache.flink.streaming.api.lineage.LineageVertexProvider;
import org.apache.flink.streaming.api.lineage.SourceLineageVertex;
import org.apache.flink.test.junit5.MiniClusterExtension;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;

class BoundedReadTest {
  @RegisterExtension
  static final MiniClusterExtension CLUSTER = SourceJob.cluster(new Configuration());

  @TempDir Path directory;

  @Test
  void fetchesSmallRemoteFilesTogetherAndOutlastsAFaultInOne() throws Exception {
    SampleTable table =
        new SampleTable(FlakyStore.newTable(), TableDefinition.of(SampleTable.SCHEMA));
    table.append(rows(0, 40, "a"), 1);
    CountDownLatch underWay = new CountDownLatch(8);
    AtomicInteger reads = new AtomicInteger();
    FlakyStore.of(table.location)
        .follow(
            call -> {
              if (call.kind() != StorageCall.Kind.READ
                  || !call.location().name().endsWith(".parquet")) {
                return FaultyStorage.Fault.NONE;
              }
              boolean fails = reads.incrementAndGet() == 5;
              underWay.countDown();
              try {
                underWay.await();
              } catch (InterruptedException e) {
                throw new IllegalStateException(e);
              }
              return fails ? FaultyStorage.Fault.BEFORE : FaultyStorage.Fault.NONE;
            });

    assertThat(SourceJob.read(table.source(), 1))
        .containsExactlyInAnyOrderElementsOf(inserts(0, 40, "a"));
    assertThat(FlakyStore.of(table.location).injected()).isOne();
  }

  @Test
  void readsEachVersionAndEachRange() throws Exception {
    SampleTable table = SampleTable.in(directory);
    table.append(rows(0, 50, "a"), 1);
    table.append(rows(50, 60, "a"));
    table.append(rows(60, 70, "a"));
    for (long version = 0; version <= 3; version++) {
      Files.setLastModifiedTime(
          Path.of(table.commitFile(version).path()), FileTime.fromMillis(1000 * version));
    }

    assertThat(SourceJob.read(table.source(), 3))
        .containsExactlyInAnyOrderElementsOf(inserts(0, 70, "a"));
    assertThat(SourceJob.read(table.source().version(0), 2)).isEmpty();
    assertThat(SourceJob.read(table.source().timestamp(Instant.ofEpochMilli(2500)), 1)).hasSize(60);
    assertThat(SourceJob.read(table.source().startVersion(2), 1)).isEqualTo(inserts(50, 70, "a"));
    assertThat(
            SourceJob.read(
                table
                    .source()
                    .startTimestamp(Instant.ofEpochMilli(1500))
                    .endTimestamp(Instant.ofEpochMilli(2500)),
                1))
        .isEqualTo(inserts(50, 60, "a"));
  }

  @Test
  void splitsALargeFileBetweenReaders() throws Exception {
    SampleTable table = SampleTable.in(directory);
    table.log(Stream.of(table.dataFile("large.parquet", rows(0, 8000, "a"), true)));

    try (SourceJob job =
        new SourceJob().slow(true).start(table.source().splitSize(new MemorySize(8000)), 3)) {
      job.until(rows -> job.readersWithRows.size() > 1);

      assertThat(job.slow(false).finish())
          .hasSize(8000)
          .containsAll(Set.copyOf(inserts(7990, 8000, "a")))
          .doesNotHaveDuplicates();
      assertThat(job.readersWithRows).hasSizeGreaterThan(1);
    }
  }

  @Test
  void runsInBatchModeAndStopsAtALimit() throws Exception {
    SampleTable table = SampleTable.in(directory);
    table.append(rows(0, 100, "a"), 10);

    try (SourceJob job = new SourceJob()) {
      job.config.set(ExecutionOptions.RUNTIME_MODE, RuntimeExecutionMode.BATCH);

      assertThat(job.start(table.source().limit(15), 1).finish()).hasSize(15);
    }
  }

  @Test
  void skipsFilesAndAddsMetadata() throws Exception {
    SampleTable table = SampleTable.in(directory);
    table.append(rows(0, 6, "a"), 2);

    DeltaSourceBuilder source =
        table
            .source()
            .project("id")
            .skipUnless(id(Op.GE, 5))
            .metadata(MetadataColumn.ROW_INDEX, MetadataColumn.COMMIT_VERSION);

    assertThat(SourceJob.read(source, 1)).containsExactly("+I(4,0,1)", "+I(5,1,1)");
  }

  @Test
  void infersParallelismFromTheFiles() {
    SampleTable table = SampleTable.in(directory);
    table.append(rows(0, 30, "a"), 10);
    DynamicParallelismInference source = (DynamicParallelismInference) table.source().build();

    assertThat(source.inferParallelism(upTo(8, 1 << 20))).isEqualTo(1);
    assertThat(source.inferParallelism(upTo(8, 1))).isEqualTo(3);
    assertThat(source.inferParallelism(upTo(2, 1))).isEqualTo(2);
  }

  @Test
  void namesTheTableInItsLineage() {
    SourceLineageVertex lineage =
        (SourceLineageVertex)
            ((LineageVertexProvider) SampleTable.in(directory).source().continuous().build())
                .getLineageVertex();

    assertThat(lineage.boundedness()).isEqualTo(Boundedness.CONTINUOUS_UNBOUNDED);
    assertThat(lineage.datasets())
        .map(dataset -> dataset.namespace() + " " + dataset.name())
        .containsExactly("file " + directory);
  }

  @Test
  void refusesBadChoicesWhenItIsBuilt() {
    assertRefused(DeltaSource.builder(directory.toString()), ErrorCode.TABLE_NOT_FOUND, "");
    SampleTable table = SampleTable.in(directory);
    table.append(rows(0, 1, "a"));

    assertRefused(table.source().version(2), ErrorCode.VERSION_UNAVAILABLE, "2");
    assertRefused(
        table.source().startVersion(3),
        ErrorCode.VERSION_UNAVAILABLE,
        "version 3, is not written yet");
    assertRefused(
        table.source().startVersion(0).endVersion(2),
        ErrorCode.VERSION_UNAVAILABLE,
        "version 2, is not written yet");
    assertRefused(
        table.source().startVersion(1).endVersion(0),
        ErrorCode.INVALID_ARGUMENT,
        "lies before the start");
    assertRefused(
        table.source().version(0).startVersion(0), ErrorCode.INVALID_ARGUMENT, "Keep one of them");
    assertRefused(table.source().project("nome"), ErrorCode.SCHEMA_MISMATCH, "'nome'");
    assertRefused(
        table.source().continuous().changes(ChangeMode.CHANGELOG).limit(1),
        ErrorCode.INVALID_ARGUMENT,
        "limit");
  }

  private void assertRefused(DeltaSourceBuilder source, ErrorCode code, String text) {
    assertThatThrownBy(source::build)
        .isInstanceOfSatisfying(DeltaException.class, e -> assertThat(e.code()).isEqualTo(code))
        .hasMessageContainingAll(directory.toString(), text);
  }

  private static DynamicParallelismInference.Context upTo(int tasks, long bytesPerTask) {
    return new DynamicParallelismInference.Context() {
      @Override
      public Optional<DynamicFilteringInfo> getDynamicFilteringInfo() {
        return Optional.empty();
      }

      @Override
      public int getParallelismInferenceUpperBound() {
        return tasks;
      }

      @Override
      public long getDataVolumePerTask() {
        return bytesPerTask;
      }
    };
  }
}
