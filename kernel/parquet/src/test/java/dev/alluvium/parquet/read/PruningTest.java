package dev.alluvium.parquet.read;

import static dev.alluvium.parquet.read.ReferenceWriter.row;
import static dev.alluvium.parquet.read.StoredFile.struct;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.alluvium.kernel.engine.FileSlice;
import dev.alluvium.kernel.expressions.Condition;
import dev.alluvium.kernel.expressions.Condition.Op;
import dev.alluvium.kernel.expressions.Expr;
import dev.alluvium.kernel.types.DeltaType;
import dev.alluvium.kernel.types.Primitive;
import dev.alluvium.kernel.types.StructType;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.time.Instant;
import java.util.Set;
import java.util.function.Consumer;
import org.apache.parquet.format.FileMetaData;
import org.apache.parquet.format.Statistics;
import org.junit.jupiter.api.Test;

/** What a hint leaves out, and the statistics that must not be believed. */
class PruningTest {
  private static final Expr C = Expr.column("c");

  private static Condition compare(Op op, DeltaType type, Object value) {
    return new Condition.Compare(op, C, new Expr.Literal(type, value));
  }

  private static Condition notNull(String... path) {
    return new Condition.Not(new Condition.IsNull(Expr.column(path)));
  }

  private static Set<Long> kept(StoredFile file, DeltaType type, Condition hint) {
    return file.indexedRows(FileSlice.whole(file.info), struct("c", type), hint).keySet();
  }

  private static StoredFile groupsOfTwo(String field, Object... values) {
    ReferenceWriter writer = new ReferenceWriter(field);
    writer.rowsPerGroup = 2;
    return writer.writeColumn(values);
  }

  private static Statistics statistics(FileMetaData footer) {
    return footer.getRow_groups().get(0).getColumns().get(0).getMeta_data().getStatistics();
  }

  @Test
  void rowGroupsAndPagesAreLeftOut() {
    ReferenceWriter writer = new ReferenceWriter("optional int32 c;").rowsPerPage(2);
    writer.rowsPerGroup = 6;
    StoredFile file = writer.writeColumn(0, 1, 2, 3, 4, 5, 6, 7, null, null, 10, 11);
    Condition three = compare(Op.EQ, Primitive.LONG, 3L);
    Condition fromSix = compare(Op.GE, Primitive.LONG, 6L);

    assertThat(kept(file, Primitive.LONG, three)).containsExactly(2L, 3L);
    assertThat(kept(file, Primitive.LONG, Condition.any(three, fromSix)))
        .containsExactly(2L, 3L, 6L, 7L, 10L, 11L);
    assertThat(kept(file, Primitive.LONG, Condition.all(three, fromSix))).isEmpty();
    assertThat(kept(file, Primitive.LONG, new Condition.IsNull(C))).containsExactly(8L, 9L);
    assertThat(kept(file, Primitive.LONG, new Condition.Not(fromSix))).hasSize(6);
    assertThat(kept(file, Primitive.LONG, new Condition.Not(new Condition.Untranslated("?"))))
        .hasSize(12);
  }

  @Test
  void nullCountsFindTheFewRowsThatHoldAStruct() {
    StoredFile file =
        new ReferenceWriter("optional group c { optional binary id; required int32 n; }")
            .rowsPerPage(2)
            .writeColumn(null, null, row("x", 1), null, row(null, 2), null);
    StructType type = struct("id", Primitive.STRING, "added", Primitive.INT);

    assertThat(kept(file, type, notNull("c", "id"))).containsExactly(2L, 3L);
    assertThat(kept(file, type, notNull("c"))).containsExactly(2L, 3L, 4L, 5L);
    assertThat(kept(file, type, notNull("c", "added"))).isEmpty();
    assertThat(kept(file, type, new Condition.IsNull(Expr.column("c", "added")))).hasSize(6);
  }

  @Test
  void prefixesPruneStrings() {
    StoredFile file = groupsOfTwo("optional binary c (STRING);", "aa", "ab", "ba", "c", "é1", "é2");

    assertThat(kept(file, Primitive.STRING, new Condition.StartsWith(C, "b")))
        .containsExactly(2L, 3L);
    assertThat(kept(file, Primitive.STRING, new Condition.Not(new Condition.StartsWith(C, "é"))))
        .containsExactly(0L, 1L, 2L, 3L);
  }

  @Test
  void boundsThatLeaveOutNaNStillKeepIt() {
    byte[] one = ByteBuffer.allocate(8).order(ByteOrder.LITTLE_ENDIAN).putDouble(1).array();
    StoredFile file =
        groupsOfTwo("optional double c;", 1.0, Double.NaN)
            .withFooter(f -> statistics(f).setMin_value(one).setMax_value(one).unsetNan_count());

    assertThat(kept(file, Primitive.DOUBLE, compare(Op.GT, Primitive.DOUBLE, 5.0))).hasSize(2);
    assertThat(kept(file, Primitive.DOUBLE, compare(Op.NE, Primitive.DOUBLE, 1.0))).hasSize(2);
    assertThat(kept(file, Primitive.DOUBLE, compare(Op.EQ, Primitive.DOUBLE, Double.NaN)))
        .hasSize(2);
    assertThat(kept(file, Primitive.DOUBLE, compare(Op.EQ, Primitive.DOUBLE, 5.0))).isEmpty();
  }

  @Test
  void theTwoZerosAreEqual() {
    StoredFile file = groupsOfTwo("optional float c;", -0f, -0f, 0f, 0f, 1f, 1f);

    assertThat(kept(file, Primitive.FLOAT, compare(Op.EQ, Primitive.FLOAT, 0f))).hasSize(4);
    assertThat(kept(file, Primitive.FLOAT, compare(Op.LE, Primitive.FLOAT, -0f))).hasSize(4);
  }

  @Test
  void deprecatedBoundsServeOnlySignedNumbers() {
    Consumer<FileMetaData> unordered = FileMetaData::unsetColumn_orders;
    // By signed bytes "aé" sorts below "aa", so these bounds look sound and are not.
    StoredFile strings =
        new ReferenceWriter("optional binary c (STRING);")
            .writeColumn("a", "aé", "aa")
            .withFooter(
                unordered.andThen(
                    f -> statistics(f).setMin("a".getBytes(UTF_8)).setMax("aa".getBytes(UTF_8))));
    StoredFile ints = groupsOfTwo("optional int32 c;", -1, 1).withFooter(unordered);

    assertThat(kept(strings, Primitive.STRING, compare(Op.EQ, Primitive.STRING, "aé"))).hasSize(3);
    assertThat(kept(ints, Primitive.INT, compare(Op.EQ, Primitive.INT, 2))).isEmpty();
  }

  @Test
  void int96BoundsAreIgnored() {
    byte[] epoch = ReferenceWriter.int96(0);
    StoredFile file =
        groupsOfTwo("optional int96 c;", epoch, ReferenceWriter.int96(1_000_000))
            .withFooter(f -> statistics(f).setMin_value(epoch).setMax_value(epoch));

    assertThat(kept(file, Primitive.TIMESTAMP, compare(Op.GT, Primitive.TIMESTAMP, Instant.EPOCH)))
        .hasSize(2);
  }

  @Test
  void anAbsentNullCountIsNotZero() {
    StoredFile file =
        groupsOfTwo("optional int32 c;", 1, null).withFooter(f -> statistics(f).unsetNull_count());

    assertThat(kept(file, Primitive.INT, new Condition.IsNull(C))).hasSize(2);
  }
}
