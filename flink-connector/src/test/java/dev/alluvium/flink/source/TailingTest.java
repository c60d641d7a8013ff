package dev.alluvium.flink.source;

import static dev.alluvium.flink.source.SampleTable.id;
import static dev.alluvium.flink.source.SampleTable.inserts;
import static dev.alluvium.flink.source.SampleTable.rows;
import static org.assertj.core.api.Assertions.assertThat;

import dev.alluvium.kernel.errors.ErrorCode;
import dev.alluvium.kernel.expressions.Condition.Op;
import dev.alluvium.kernel.scan.MetadataColumn;
import dev.alluvium.kernel.types.ColumnPath;
import dev.alluvium.kernel.types.Primitive;
import dev.alluvium.kernel.types.StructField;
import dev.alluvium.kernel.write.TableChange;
import dev.alluvium.kernel.write.TableDefinition;
import dev.alluvium.testkit.FaultyStorage;
import dev.alluvium.testkit.StorageCall;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.time.Duration;
import java.time.Instant;
import java.util.Arrays;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.test.junit5.MiniClusterExtension;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class TailingTest {
  @RegisterExtension
  static final MiniClusterExtension CLUSTER = SourceJob.cluster(new Configuration());

  @TempDir Path directory;

  @Test
  void followsAppendsAndPassesOverCompactionAndProperties() throws Exception {
    SampleTable table = SampleTable.in(directory);
    table.log(Stream.of(table.dataFile("a.parquet", rows(0, 5, "a"), true)));

    try (SourceJob job = new SourceJob().start(table.source().continuous().endVersion(6), 2)) {
      job.untilRows(5);
      table.log(Stream.of(table.dataFile("b.parquet", rows(5, 10, "a"), true)));
      table.log(
          Stream.of(
              SampleTable.remove("a.parquet", false),
              SampleTable.remove("b.parquet", false),
              table.dataFile("c.parquet", rows(0, 10, "a"), false)));
      table.alter(new TableChange.SetProperties("owner", "me"));
      table.alter(new TableChange.AddColumn(StructField.of("extra", Primitive.INT)));
      table.append(List.of(List.of(10L, "a", 7)));

      assertThat(job.finish()).containsExactlyInAnyOrderElementsOf(inserts(0, 11, "a"));
    }
  }

  @ParameterizedTest
  @CsvSource({
    "FAIL, 0 1 2, 3",
    "SKIP_DELETES, 0 1 2, 4",
    "SKIP, 0 1 2 9,",
    "RE_EMIT, 0 1 2 0 1 9,"
  })
  void treatsCommitsThatRemoveRowsAsAsked(ChangeMode mode, String ids, Long failsAt)
      throws Exception {
    SampleTable table = SampleTable.in(directory);
    table.log(Stream.of(table.dataFile("a.parquet", rows(0, 2, "old"), true)));
    table.append(rows(2, 3, "old"));
    table.replace(id(Op.EQ, 2), List.of());
    table.log(
        Stream.of(
            SampleTable.remove("a.parquet", true),
            table.dataFile("b.parquet", rows(0, 2, "new"), true)));
    table.append(rows(9, 10, "new"));

    try (SourceJob job =
        new SourceJob()
            .start(
                table
                    .source()
                    .project("id")
                    .continuous()
                    .startVersion(0)
                    .endVersion(5)
                    .changes(mode),
                1)) {
      if (failsAt == null) {
        job.finish();
      } else {
        assertThat(job.failure())
            .hasMessageContainingAll(
                directory.toString(), "version " + failsAt, "'scan.changes'", "'changelog'");
      }

      assertThat(job.rows())
          .isEqualTo(Arrays.stream(ids.split(" ", -1)).map(id -> "+I(" + id + ")").toList());
    }
  }

  @Test
  void givesEachChangeAsARowInAFeed() throws Exception {
    SampleTable table = SampleTable.in(directory, SampleTable.VECTORS, "true");
    table.append(rows(0, 2, "old"));
    table.replace(id(Op.EQ, 1), rows(1, 2, "new"));

    DeltaSourceBuilder feed =
        table
            .source()
            .startVersion(1)
            .changes(ChangeMode.FEED)
            .metadata(MetadataColumn.CHANGE_TYPE, MetadataColumn.COMMIT_VERSION);

    assertThat(SourceJob.read(feed, 2))
        .containsExactlyInAnyOrder(
            "+I(0,old,insert,1)", "+I(1,old,insert,1)", "+I(1,old,delete,2)", "+I(1,new,insert,2)");
  }

  @Test
  void keepsItsStartThroughAFailureBeforeTheFirstCheckpoint() throws Exception {
    SampleTable table = SampleTable.in(directory);
    table.append(rows(0, 1, "before"));
    DeltaSource source = table.source().continuous().startAfterLatest().build();
    table.append(rows(1, 4, "after"));

    try (SourceJob job = new SourceJob().failingAt("+I(2,after)").start(source::stream, 2)) {
      assertThat(job.untilRows(3)).isEqualTo(inserts(1, 4, "after"));
      assertThat(job.failures).hasValue(1);
    }
  }

  @Test
  void waitsForTimesThatNoCommitHasReached() throws Exception {
    SampleTable table = SampleTable.in(directory);
    Instant start = Instant.now().plus(Duration.ofDays(1));
    DeltaSourceBuilder source =
        table.source().continuous().startTimestamp(start).endTimestamp(start.plusSeconds(10));
    DeltaSource planned = source.build();
    for (int version = 1; version <= 3; version++) {
      table.append(rows(version, version + 1, "a"));
      Files.setLastModifiedTime(
          Path.of(table.commitFile(version).path()),
          FileTime.from(start.plusSeconds(10L * version - 15)));
    }

    try (SourceJob job = new SourceJob().start(planned::stream, 1)) {
      assertThat(job.finish()).containsExactly("+I(2,a)");
    }
  }

  @Test
  void stopsBeforeAnIncompatibleSchema() throws Exception {
    SampleTable table = SampleTable.in(directory, "delta.columnMapping.mode", "name");
    DeltaSource source = table.source().continuous().build();
    table.append(rows(0, 2, "a"));
    table.alter(new TableChange.RenameColumn(ColumnPath.of("name"), "title"));
    table.append(rows(2, 3, "a"));

    try (SourceJob job = new SourceJob().start(source::stream, 1)) {
      assertThat(job.failure())
          .hasMessageContainingAll(
              directory.toString(), "Version 2", "renamed to 'title'", "start again");
      assertThat(job.rows()).isEqualTo(inserts(0, 2, "a"));
    }
  }

  @Test
  void failsByNameAtAnUnknownFeature() throws Exception {
    SampleTable table = SampleTable.in(directory);

    try (SourceJob job = new SourceJob().start(table.source().continuous(), 1)) {
      table.log(
          Stream.of(
              "{'protocol':{'minReaderVersion':3,'minWriterVersion':7,'readerFeatures':['teleport'],'writerFeatures':['teleport']}}"));

      assertThat(job.failure()).hasMessageContainingAll(directory.toString(), "teleport");
    }
  }

  @Test
  void failsAtAVacuumedFile() throws Exception {
    SampleTable table = SampleTable.in(directory);
    table.log(Stream.of(table.dataFile("gone.parquet", rows(0, 1, "a"), true)));
    table.deleteFile(table.location.child("gone.parquet"));

    try (SourceJob job = new SourceJob().start(table.source().continuous().startVersion(0), 1)) {
      assertThat(job.failure())
          .hasMessageContainingAll(directory.toString(), "gone.parquet", "vacuumed");
    }
  }

  @Test
  void failsWhenTheTableIsDroppedAndCreatedAgain() throws Exception {
    SampleTable table = SampleTable.in(directory.resolve("table"));
    table.append(rows(0, 1, "a"));
    SampleTable.in(directory.resolve("next"));

    try (SourceJob job = new SourceJob().start(table.source().continuous(), 1)) {
      job.untilRows(1);
      Files.move(directory.resolve("table"), directory.resolve("dropped"));
      Files.move(directory.resolve("next"), directory.resolve("table"));

      assertThat(job.failure().code()).isIn(ErrorCode.TABLE_REPLACED, ErrorCode.TABLE_NOT_FOUND);
    }
  }

  @ParameterizedTest
  @CsvSource({"FAIL", "CHANGELOG"})
  void outlastsPassingStorageErrors(ChangeMode mode) throws Exception {
    SampleTable table =
        new SampleTable(FlakyStore.newTable(), TableDefinition.of(SampleTable.SCHEMA));
    table.log(Stream.of(table.dataFile("a.parquet", rows(0, 3000, "a"), true)));
    table.log(Stream.of(table.dataFile("b.parquet", rows(3000, 6000, "a"), true)));
    DeltaSource source = table.source().version(1).endVersion(2).changes(mode).build();
    Set<StorageCall> failed = ConcurrentHashMap.newKeySet();
    AtomicInteger dataReads = new AtomicInteger();
    FaultyStorage storage = FlakyStore.of(table.location);
    storage.follow(
        call -> {
          boolean readsData =
              call.kind() == StorageCall.Kind.READ && call.location().name().endsWith(".parquet");
          boolean fails =
              readsData
                  ? Set.of(1, 4, 8).contains(dataReads.incrementAndGet())
                  : call.kind() == StorageCall.Kind.LIST && !failed.contains(call);
          if (fails) {
            failed.add(call);
          }
          return fails ? FaultyStorage.Fault.BEFORE : FaultyStorage.Fault.NONE;
        });

    try (SourceJob job = new SourceJob().start(source::stream, 1)) {
      assertThat(job.finish()).isEqualTo(inserts(0, 6000, "a"));
      assertThat(failed).anyMatch(call -> call.location().name().endsWith(".parquet"));
      assertThat(failed).anyMatch(call -> call.location().path().contains("_delta_log"));
    }
  }

  @Test
  void givesUpOnAStorageErrorThatLasts() throws Exception {
    SampleTable table =
        new SampleTable(FlakyStore.newTable(), TableDefinition.of(SampleTable.SCHEMA));
    DeltaSource source = table.source().continuous().retryTimeout(Duration.ofMillis(100)).build();
    FlakyStore.of(table.location).failAlways(call -> true, FaultyStorage.Fault.BEFORE);

    try (SourceJob job = new SourceJob().start(source::stream, 1)) {
      assertThat(job.failure().code()).isEqualTo(ErrorCode.STORAGE);
    }
  }
}
