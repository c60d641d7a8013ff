package dev.alluvium.kernel.internal.transaction;

import dev.alluvium.kernel.data.Batch;
import dev.alluvium.kernel.data.ColumnData;
import dev.alluvium.kernel.data.Cursor;
import dev.alluvium.kernel.engine.FileBatch;
import dev.alluvium.kernel.internal.actions.AddFile;
import dev.alluvium.kernel.internal.actions.ChangeFile;
import dev.alluvium.kernel.internal.keys.KeyList;
import dev.alluvium.kernel.types.StructType;
import java.nio.charset.StandardCharsets;
import java.util.BitSet;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.LongStream;

/**
 * The change files of an upsert. A key with an old and a new row has one pre-image and one
 * post-image; any other old row is a delete, and any other new row an insert. The old keys are held
 * in memory, so very many are divided by their hash among several passes.
 *
 * @param old the rows that leave the table
 * @param superseded by path, the rows of added files that never reach it
 */
record UpsertFeed(
    TableFiles table,
    StructType key,
    List<Deletion> old,
    List<AddFile> added,
    Map<String, Deletion> superseded) {
  private static final long MAX_HELD_BYTES = 64L << 20;
  private static final int BYTES_BESIDE_A_KEY = 128;

  /** The keys whose hash leaves this remainder. */
  private record Pass(long number, long of) {}

  /** Keys have about the given length. */
  List<ChangeFile> write(long keyBytes) {
    long oldRows =
        old.stream().mapToLong(d -> d.rows() == null ? d.physicalRows() : d.rows().size()).sum();
    long passes = oldRows * (keyBytes + BYTES_BESIDE_A_KEY) / MAX_HELD_BYTES + 1;
    return new RowCopies(table)
        .changeFiles(
            out -> LongStream.range(0, passes).forEach(n -> write(new Pass(n, passes), out)));
  }

  private void write(Pass pass, BiConsumer<Batch, String> out) {
    StructType all = table.design().metadata().schema();
    Set<String> unpaired = new HashSet<>();
    Set<String> paired = new HashSet<>();
    oldRows(key).forEach(rows -> visit(rows, pass, (name, row) -> unpaired.add(name)));
    Predicate<String> pairsUp = name -> unpaired.remove(name) && paired.add(name);
    newRows(all).forEach(rows -> split(rows, pass, pairsUp, "update_postimage", "insert", out));
    oldRows(all)
        .forEach(rows -> split(rows, pass, paired::remove, "update_preimage", "delete", out));
  }

  private void split(
      Batch rows,
      Pass pass,
      Predicate<String> isUpdate,
      String update,
      String other,
      BiConsumer<Batch, String> out) {
    BitSet updates = new BitSet();
    BitSet others = new BitSet();
    visit(rows, pass, (name, row) -> (isUpdate.test(name) ? updates : others).set(row));
    if (!updates.isEmpty()) {
      out.accept(rows.withSelection(rows.selection().filter(updates::get)), update);
    }
    if (!others.isEmpty()) {
      out.accept(rows.withSelection(rows.selection().filter(others::get)), other);
    }
  }

  /** Gives the key and the number of each selected row that belongs to the pass. */
  private void visit(Batch rows, Pass pass, BiConsumer<String, Integer> action) {
    List<ColumnData> columns =
        key.names().stream().map(name -> rows.column(rows.schema().indexOf(name))).toList();
    KeyList keys = new KeyList(key);
    for (int i = 0; i < rows.selection().count(); i++) {
      keys.add(columns, rows.selection().row(i));
      if (Math.floorMod(keys.hash(i), pass.of()) == pass.number()) {
        action.accept(
            new String(keys.copy(i), StandardCharsets.ISO_8859_1), rows.selection().row(i));
      }
    }
  }

  private Cursor<Batch> oldRows(StructType columns) {
    Function<AddFile, Cursor<FileBatch>> reader = table.reader(columns);
    return Cursor.<Deletion>of(old)
        .flatMap(deletion -> reader.apply(deletion.file()).map(r -> select(r, deletion, true)));
  }

  private Cursor<Batch> newRows(StructType columns) {
    Function<AddFile, Cursor<FileBatch>> reader = table.reader(columns);
    return Cursor.<AddFile>of(added)
        .flatMap(
            file -> {
              Deletion lost = superseded.get(file.path());
              return reader.apply(file).map(r -> lost == null ? r.batch() : select(r, lost, false));
            });
  }

  private static Batch select(FileBatch read, Deletion deletion, boolean deleted) {
    Batch batch = read.batch();
    return batch.withSelection(
        batch.selection().filter(row -> deletion.deletes(read.firstRow() + row) == deleted));
  }
}
