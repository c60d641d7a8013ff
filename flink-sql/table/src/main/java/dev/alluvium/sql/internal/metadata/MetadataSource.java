package dev.alluvium.sql.internal.metadata;

import dev.alluvium.flink.internal.OpenTable;
import dev.alluvium.flink.internal.TableAccess;
import dev.alluvium.kernel.AsOf;
import java.util.Locale;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.datastream.SingleOutputStreamOperator;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.table.connector.ChangelogMode;
import org.apache.flink.table.connector.ProviderContext;
import org.apache.flink.table.connector.source.DataStreamScanProvider;
import org.apache.flink.table.connector.source.DynamicTableSource;
import org.apache.flink.table.connector.source.ScanTableSource;
import org.apache.flink.table.data.RowData;

/**
 * Reads a metadata table in one task, at the version that was chosen when the query was planned.
 */
public record MetadataSource(MetadataTable kind, TableAccess table, AsOf when)
    implements ScanTableSource {
  public MetadataSource {
    if (!(when instanceof AsOf.Version)) {
      try (OpenTable open = table.open()) {
        when = AsOf.version(open.table().snapshot(when).version());
      }
    }
  }

  @Override
  public ChangelogMode getChangelogMode() {
    return ChangelogMode.insertOnly();
  }

  /** All rows come from one input record, so no checkpoint falls between them. */
  @Override
  public ScanRuntimeProvider getScanRuntimeProvider(ScanContext context) {
    TypeInformation<RowData> type = context.createTypeInformation(kind.type());
    return new DataStreamScanProvider() {
      @Override
      public DataStream<RowData> produceDataStream(
          ProviderContext ids, StreamExecutionEnvironment env) {
        SingleOutputStreamOperator<Long> start = env.fromSequence(0, 0).forceNonParallel();
        SingleOutputStreamOperator<RowData> rows =
            start
                .flatMap(new MetadataRows(kind, table, when), type)
                .name(asSummaryString())
                .forceNonParallel();
        ids.generateUid("start").ifPresent(start::uid);
        ids.generateUid("rows").ifPresent(rows::uid);
        return rows;
      }

      @Override
      public boolean isBounded() {
        return true;
      }
    };
  }

  @Override
  public DynamicTableSource copy() {
    return this;
  }

  @Override
  public String asSummaryString() {
    return "Delta " + kind.name().toLowerCase(Locale.ROOT);
  }
}
