package dev.alluvium.examples;

import dev.alluvium.flink.source.ChangeMode;
import dev.alluvium.flink.source.DeltaSource;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.api.java.tuple.Tuple2;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.table.data.RowData;
import org.apache.flink.types.RowKind;

/**
 * Follows a table of orders through its inserts, updates and deletes, and prints the total of each
 * status as it changes. The table needs the columns {@code status STRING} and {@code cents BIGINT}.
 */
public final class OrderTotals {
  private OrderTotals() {}

  public static void main(String[] args) throws Exception {
    if (args.length != 1) {
      throw new IllegalArgumentException("Give the path of a Delta table of orders.");
    }
    StreamExecutionEnvironment env = StreamExecutionEnvironment.getExecutionEnvironment();
    env.enableCheckpointing(10_000);
    totals(env, args[0]).print();
    env.execute("Order totals");
  }

  static DataStream<Tuple2<String, Long>> totals(StreamExecutionEnvironment env, String path) {
    DeltaSource orders =
        DeltaSource.builder(path)
            .project("status", "cents")
            .continuous()
            .changes(ChangeMode.CHANGELOG)
            .build();
    DataStream<RowData> changes = orders.stream(env);
    return changes
        .filter(order -> !order.isNullAt(0) && !order.isNullAt(1))
        .map(OrderTotals::signedAmount, Types.TUPLE(Types.STRING, Types.LONG))
        .keyBy(amount -> amount.f0, Types.STRING)
        .sum(1);
  }

  private static Tuple2<String, Long> signedAmount(RowData order) {
    long cents = order.getLong(1);
    return Tuple2.of(
        order.getString(0).toString(), order.getRowKind() == RowKind.DELETE ? -cents : cents);
  }
}
