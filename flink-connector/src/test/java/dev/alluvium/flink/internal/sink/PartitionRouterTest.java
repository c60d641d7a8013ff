package dev.alluvium.flink.internal.sink;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.types.logical.IntType;
import org.junit.jupiter.api.Test;

class PartitionRouterTest {
  private static final int WRITERS = 4;

  @Test
  void spreadsOnlyABusyPartition() {
    Map<Integer, Set<Integer>> writers = route(true);

    assertThat(writers.remove(0)).hasSize(WRITERS);
    assertThat(writers.values()).allMatch(used -> used.size() == 1);
    assertThat(Set.copyOf(writers.values())).hasSize(WRITERS);
  }

  @Test
  void keepsEveryPartitionOnOneWriterIfAsked() {
    assertThat(route(false).values()).allMatch(used -> used.size() == 1);
  }

  /** Nine rows in ten belong to partition 0. */
  private static Map<Integer, Set<Integer>> route(boolean spreadBusy) {
    PartitionRouter router =
        new PartitionRouter(
            new RowData.FieldGetter[] {RowData.createFieldGetter(new IntType(), 0)}, spreadBusy);
    router.setup(WRITERS);
    Map<Integer, Set<Integer>> writers = new HashMap<>();
    for (int row = 0; row < 50_000; row++) {
      int partition = row % 10 == 0 ? 1 + row % 300 : 0;
      writers
          .computeIfAbsent(partition, key -> new HashSet<>())
          .add(router.writerOf(GenericRowData.of(partition)));
    }
    return writers;
  }
}
