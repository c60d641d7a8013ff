package dev.alluvium.flink.source;

import dev.alluvium.kernel.write.TableDefinition;
import java.net.URL;
import java.util.List;
import java.util.Random;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.api.connector.source.Boundedness;
import org.apache.flink.api.connector.source.Source;
import org.apache.flink.connector.testframe.environment.MiniClusterTestEnvironment;
import org.apache.flink.connector.testframe.external.ExternalContextFactory;
import org.apache.flink.connector.testframe.external.ExternalSystemSplitDataWriter;
import org.apache.flink.connector.testframe.external.source.DataStreamSourceExternalContext;
import org.apache.flink.connector.testframe.external.source.TestingSourceSettings;
import org.apache.flink.connector.testframe.junit.annotations.TestContext;
import org.apache.flink.connector.testframe.junit.annotations.TestEnv;
import org.apache.flink.connector.testframe.junit.annotations.TestSemantics;
import org.apache.flink.connector.testframe.testsuites.SourceTestSuiteBase;
import org.apache.flink.core.execution.CheckpointingMode;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.data.StringData;
import org.apache.flink.table.runtime.typeutils.InternalTypeInfo;
import org.apache.flink.table.runtime.typeutils.RowDataSerializer;
import org.apache.flink.table.types.logical.RowType;

/** Flink's own suite for sources. Each of its splits is a file. */
class FlinkSourceSuiteTest extends SourceTestSuiteBase<RowData> {
  @TestEnv final MiniClusterTestEnvironment flink = new MiniClusterTestEnvironment();

  @TestSemantics final CheckpointingMode[] semantics = {CheckpointingMode.EXACTLY_ONCE};

  @TestContext final ExternalContextFactory<TableContext> tables = test -> new TableContext();

  static final class TableContext implements DataStreamSourceExternalContext<RowData> {
    private final SampleTable table =
        new SampleTable(FlakyStore.newTable(), TableDefinition.of(SampleTable.SCHEMA));
    private final RowType type = table.source().build().rowType();

    @Override
    public Source<RowData, ?, ?> createSource(TestingSourceSettings settings) {
      // The suite makes a bounded source before it writes the data.
      boolean bounded = settings.getBoundedness() == Boundedness.BOUNDED;
      return bounded
          ? new PlannedAtSubmission(table.source())
          : table.source().continuous().build();
    }

    @Override
    public ExternalSystemSplitDataWriter<RowData> createSourceSplitDataWriter(
        TestingSourceSettings settings) {
      return new ExternalSystemSplitDataWriter<>() {
        @Override
        public void writeRecords(List<RowData> rows) {
          table.append(
              rows.stream()
                  .map(row -> List.<Object>of(row.getLong(0), row.getString(1).toString()))
                  .toList());
        }

        @Override
        public void close() {}
      };
    }

    @Override
    public List<RowData> generateTestData(TestingSourceSettings settings, int split, long seed) {
      RowDataSerializer binary = new RowDataSerializer(type);
      return new Random(seed)
          .longs(100)
          .<RowData>mapToObj(
              id ->
                  binary
                      .toBinaryRow(GenericRowData.of(id, StringData.fromString("split " + split)))
                      .copy())
          .toList();
    }

    @Override
    public TypeInformation<RowData> getProducedType() {
      return InternalTypeInfo.of(type);
    }

    @Override
    public List<URL> getConnectorJarPaths() {
      return List.of();
    }

    @Override
    public void close() {}
  }
}
