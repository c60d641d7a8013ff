package dev.alluvium.flink.sink;

import static org.assertj.core.api.Assertions.assertThat;

import dev.alluvium.engine.DefaultEngine;
import dev.alluvium.kernel.DeltaTable;
import dev.alluvium.kernel.engine.Engine;
import dev.alluvium.kernel.engine.Location;
import dev.alluvium.kernel.types.Primitive;
import dev.alluvium.kernel.types.StructField;
import dev.alluvium.kernel.types.StructType;
import dev.alluvium.kernel.write.TableDefinition;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.configuration.RestartStrategyOptions;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.runtime.typeutils.InternalTypeInfo;
import org.apache.flink.table.types.logical.BigIntType;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.RowType;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class SinkIdentityTest {
  private static final int ROWS = 30_000;

  @Test
  void parallelWritersReserveValuesWithoutFailingTheJob(@TempDir Path directory) throws Exception {
    StructField id =
        StructField.notNull("id", Primitive.LONG)
            .withMetadata("delta.identity.start", 1L)
            .withMetadata("delta.identity.step", 1L)
            .withMetadata("delta.identity.allowExplicitInsert", false);
    RowType input = RowType.of(new LogicalType[] {new BigIntType()}, new String[] {"n"});
    try (Engine engine = DefaultEngine.create()) {
      DeltaTable table = DeltaTable.at(engine, Location.of(directory));
      table
          .create(TableDefinition.of(StructType.of(id, StructField.of("n", Primitive.LONG))))
          .commit();

      StreamExecutionEnvironment env =
          StreamExecutionEnvironment.createLocalEnvironment(
              3, new Configuration().set(RestartStrategyOptions.RESTART_STRATEGY, "none"));
      env.enableCheckpointing(100);
      env.fromSequence(1, ROWS)
          .map(n -> (RowData) GenericRowData.of(n), InternalTypeInfo.of(input))
          .sinkTo(DeltaSink.builder(table.location(), input).build());
      env.execute();

      List<List<Object>> rows = new ArrayList<>();
      table.snapshot().scan().execute().forEach(batch -> rows.addAll(batch.rows()));
      assertThat(rows.size()).isEqualTo(ROWS);
      assertThat(rows.stream().map(row -> row.get(0)).distinct().count()).isEqualTo(ROWS);
      assertThat(rows.stream().map(row -> row.get(1)).distinct().count()).isEqualTo(ROWS);
    }
  }
}
