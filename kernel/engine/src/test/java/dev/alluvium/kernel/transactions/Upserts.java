package dev.alluvium.kernel.transactions;

import static java.util.Objects.requireNonNull;

import dev.alluvium.kernel.Snapshot;
import dev.alluvium.kernel.data.Batch;
import dev.alluvium.kernel.data.Cursor;
import dev.alluvium.kernel.scan.MetadataColumn;
import dev.alluvium.kernel.scan.ScanRequest;
import dev.alluvium.kernel.scan.ScanSpec;
import dev.alluvium.kernel.write.Operation;
import dev.alluvium.kernel.write.TableDefinition;
import dev.alluvium.kernel.write.Transaction;
import dev.alluvium.kernel.write.UpsertWriter;
import dev.alluvium.kernel.write.WriteSpec;
import dev.alluvium.kernel.write.WriterOptions;
import dev.alluvium.kernel.write.WrittenFile;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/** Changes to a table of orders by their id: {@code "+1:eu"} upserts, and {@code "-1"} deletes. */
record Upserts(Orders orders) {
  static final String VECTORS = "delta.enableDeletionVectors";
  static final String FEED = "delta.enableChangeDataFeed";

  static Upserts into(TableDefinition definition, String... properties) {
    return new Upserts(Orders.created(definition, properties));
  }

  List<WrittenFile> write(String... changes) {
    return write(WriterOptions.DEFAULT, List.of(changes));
  }

  List<WrittenFile> write(WriterOptions options, List<String> changes) {
    List<List<?>> rows = new ArrayList<>();
    for (String change : changes) {
      String[] parts = change.substring(1).split(":", -1);
      rows.add(Arrays.asList(Integer.valueOf(parts[0]), parts.length > 1 ? parts[1] : null));
    }
    WriteSpec spec = orders.latest().begin(Operation.UPSERT).writeSpec();
    try (UpsertWriter writer =
        spec.openUpserts(orders.healthy, Orders.SCHEMA, List.of("id"), options)) {
      writer.write(Batch.ofRows(Orders.SCHEMA, rows), row -> changes.get(row).startsWith("-"));
      return writer.flush();
    }
  }

  /** The files reach the transaction as bytes, as they would from another machine. */
  Transaction stage(List<WrittenFile> files) {
    Transaction upsert = orders.begin(Operation.UPSERT);
    files.forEach(file -> upsert.add(WrittenFile.fromBytes(file.toBytes())));
    return upsert;
  }

  void apply(String... changes) {
    stage(write(changes)).commit();
  }

  /** Such as {@code "1:eu"}. */
  List<String> rows() {
    return orders.rows(ScanRequest.all()).stream().map(r -> r.get(0) + ":" + r.get(1)).toList();
  }

  /** The change feed of the latest commit, such as {@code "delete 1:eu"}. */
  List<String> lastChanges() {
    Snapshot latest = orders.latest();
    ScanSpec spec =
        latest.scan(ScanRequest.all().withMetadata(List.of(MetadataColumn.CHANGE_TYPE))).spec();
    return requireNonNull(orders.rival.changes(spec, latest.version()).next())
        .changeFiles()
        .flatMap(file -> spec.read(orders.healthy, file, 0))
        .flatMap(read -> Cursor.of(read.batch().rows()))
        .map(row -> row.get(2) + " " + row.get(0) + ":" + row.get(1))
        .toList();
  }
}
