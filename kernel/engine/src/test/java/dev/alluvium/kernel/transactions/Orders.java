package dev.alluvium.kernel.transactions;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.alluvium.engine.DefaultEngine;
import dev.alluvium.kernel.DeltaTable;
import dev.alluvium.kernel.Snapshot;
import dev.alluvium.kernel.actions.CommitSummary;
import dev.alluvium.kernel.data.Batch;
import dev.alluvium.kernel.data.Cursor;
import dev.alluvium.kernel.engine.Engine;
import dev.alluvium.kernel.engine.FileInfo;
import dev.alluvium.kernel.engine.Location;
import dev.alluvium.kernel.errors.DeltaException;
import dev.alluvium.kernel.errors.ErrorCode;
import dev.alluvium.kernel.expressions.Condition;
import dev.alluvium.kernel.expressions.Expr;
import dev.alluvium.kernel.scan.MetadataColumn;
import dev.alluvium.kernel.scan.ScanFile;
import dev.alluvium.kernel.scan.ScanRequest;
import dev.alluvium.kernel.scan.ScanSpec;
import dev.alluvium.kernel.types.Primitive;
import dev.alluvium.kernel.types.StructField;
import dev.alluvium.kernel.types.StructType;
import dev.alluvium.kernel.write.DataWriter;
import dev.alluvium.kernel.write.Operation;
import dev.alluvium.kernel.write.TableChange;
import dev.alluvium.kernel.write.TableDefinition;
import dev.alluvium.kernel.write.Transaction;
import dev.alluvium.kernel.write.Upkeep;
import dev.alluvium.kernel.write.WriterOptions;
import dev.alluvium.testkit.FaultyStorage;
import dev.alluvium.testkit.InMemoryStorage;
import dev.alluvium.testkit.StorageCall;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.assertj.core.api.AbstractThrowableAssert;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.jspecify.annotations.Nullable;

/**
 * A small table in memory, seen by one writer whose storage can fail and by rivals whose cannot.
 */
final class Orders {
  static final StructType SCHEMA =
      StructType.of(
          StructField.of("id", Primitive.INT), StructField.of("region", Primitive.STRING));
  static final TableDefinition FLAT = TableDefinition.of(SCHEMA);
  static final TableDefinition BY_REGION = FLAT.partitionedBy("region");
  static final Location ROOT = Location.of("memory://bucket/orders");

  final InMemoryStorage files = new InMemoryStorage();
  final FaultyStorage faults = new FaultyStorage(files);
  final Engine healthy = DefaultEngine.on(files);
  final DeltaTable table = DeltaTable.at(DefaultEngine.on(faults), ROOT);
  final DeltaTable rival = DeltaTable.at(healthy, ROOT);

  /** Creates the table, with properties as keys and values in turn. */
  static Orders created(TableDefinition definition, String... properties) {
    Orders orders = new Orders();
    TableDefinition full = definition;
    for (int i = 0; i < properties.length; i += 2) {
      full = full.withProperty(properties[i], properties[i + 1]);
    }
    orders.rival.create(full).commit();
    return orders;
  }

  static Condition id(Condition.Op op, int id) {
    return new Condition.Compare(op, Expr.column("id"), new Expr.Literal(Primitive.INT, id));
  }

  static Condition region(String name) {
    return new Condition.Compare(
        Condition.Op.EQ, Expr.column("region"), new Expr.Literal(Primitive.STRING, name));
  }

  static AbstractThrowableAssert<?, ?> fails(ErrorCode code, ThrowingCallable call) {
    return assertThatThrownBy(call)
        .isInstanceOfSatisfying(
            DeltaException.class, e -> assertThat(e.code()).as(e.getMessage()).isEqualTo(code))
        .hasMessageContaining("Delta table " + ROOT);
  }

  Transaction begin(Operation operation) {
    return table.snapshot().begin(operation);
  }

  /** Adds one file with these ids. */
  Transaction add(Transaction transaction, @Nullable String region, int... ids) {
    List<List<?>> rows = new ArrayList<>();
    IntStream.of(ids).forEach(id -> rows.add(Arrays.asList(id, region)));
    return add(transaction, SCHEMA, rows);
  }

  Transaction add(Transaction transaction, StructType input, List<? extends List<?>> rows) {
    try (DataWriter writer = transaction.writeSpec().open(healthy, input, WriterOptions.DEFAULT)) {
      writer.write(Batch.ofRows(input, rows));
      writer.flush().forEach(transaction::add);
    }
    return transaction;
  }

  /** A rival appends one file. */
  Orders append(@Nullable String region, int... ids) {
    add(rival.snapshot().begin(Operation.APPEND), region, ids).commit();
    return this;
  }

  /** A rival deletes rows. */
  void delete(Condition rows) {
    Transaction transaction = rival.snapshot().begin(Operation.DELETE);
    transaction.overwrite(rows);
    transaction.commit();
  }

  /** A rival alters the table. */
  void alter(TableChange... changes) {
    Transaction transaction = rival.snapshot().begin(Operation.ALTER);
    Stream.of(changes).forEach(transaction::alter);
    transaction.commit();
  }

  void set(String key, String value) {
    alter(new TableChange.SetProperties(key, value));
  }

  /** Runs the action just before the writer's next attempt reaches the log. */
  void beforeNextPut(Runnable action) {
    faults.follow(
        call -> {
          if (call.kind() == StorageCall.Kind.PUT_IF_ABSENT) {
            faults.heal();
            action.run();
          }
          return FaultyStorage.Fault.NONE;
        });
  }

  Snapshot latest() {
    return rival.snapshot();
  }

  List<List<@Nullable Object>> rows(ScanRequest request) {
    List<List<@Nullable Object>> rows = new ArrayList<>();
    latest().scan(request).execute().forEach(batch -> rows.addAll(batch.rows()));
    return rows;
  }

  /** The first column of every row, sorted. */
  List<Integer> ids() {
    return rows(ScanRequest.all()).stream()
        .map(row -> ((Number) requireNonNull(row.get(0))).intValue())
        .sorted()
        .toList();
  }

  ScanFile onlyFile() {
    List<ScanFile> all = latest().scan().files().toList();
    assertThat(all).hasSize(1);
    return all.get(0);
  }

  /** The change feed of the latest commit, such as {@code "delete 3"}. */
  List<String> lastChanges() {
    Snapshot snapshot = latest();
    ScanSpec spec =
        snapshot.scan(ScanRequest.all().withMetadata(List.of(MetadataColumn.CHANGE_TYPE))).spec();
    List<String> changes = new ArrayList<>();
    requireNonNull(rival.changes(spec, snapshot.version()).next())
        .changeFiles()
        .flatMap(file -> spec.read(healthy, file, 0))
        .flatMap(read -> Cursor.of(read.batch().rows()))
        .forEach(row -> changes.add(row.get(row.size() - 1) + " " + row.get(0)));
    return changes;
  }

  CommitSummary lastCommit() {
    try (Cursor<CommitSummary> history = rival.history()) {
      return requireNonNull(history.next());
    }
  }

  static Location commitFile(long version) {
    return ROOT.child("_delta_log/%020d.json".formatted(version));
  }

  List<String> logLines(long version) throws IOException {
    return new String(files.get(commitFile(version)), UTF_8).lines().toList();
  }

  /** Commits actions as another client would, with single quotes for double ones. */
  void commitForeign(String... actions) throws IOException {
    byte[] bytes = String.join("\n", actions).replace('\'', '"').getBytes(UTF_8);
    files.putIfAbsent(commitFile(latest().version() + 1), out -> out.write(bytes));
  }

  /** Commits the table's first metadata again with some text replaced, past all our checks. */
  void commitForeignMetadata(String from, String to) throws IOException {
    commitForeign(
        logLines(0).stream()
            .filter(line -> line.startsWith("{\"metaData\""))
            .findFirst()
            .orElseThrow()
            .replace(from, to));
  }

  /** Checkpoints the latest version, and deletes every commit before it. */
  void cleanLog() {
    Snapshot snapshot = latest();
    snapshot.perform(Upkeep.CHECKPOINT);
    files.delete(LongStream.range(0, snapshot.version()).mapToObj(Orders::commitFile).toList());
  }

  void drop() {
    files.delete(files.walk(ROOT).map(FileInfo::location).toList());
  }
}
