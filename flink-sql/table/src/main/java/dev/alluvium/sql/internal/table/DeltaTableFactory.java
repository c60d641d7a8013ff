package dev.alluvium.sql.internal.table;

import dev.alluvium.kernel.errors.DeltaException;
import dev.alluvium.sql.internal.lookup.LookupOptions;
import dev.alluvium.sql.internal.options.JobClasses;
import dev.alluvium.sql.internal.options.Option;
import dev.alluvium.sql.internal.options.TableOptions;
import dev.alluvium.sql.internal.sink.DeltaTableSink;
import dev.alluvium.sql.internal.sink.SinkOptions;
import dev.alluvium.sql.internal.source.DeltaTableSource;
import dev.alluvium.sql.internal.source.SourceOptions;
import java.util.List;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Stream;
import org.apache.flink.configuration.ConfigOption;
import org.apache.flink.table.catalog.ResolvedCatalogTable;
import org.apache.flink.table.connector.sink.DynamicTableSink;
import org.apache.flink.table.connector.source.DynamicTableSource;
import org.apache.flink.table.factories.DynamicTableSinkFactory;
import org.apache.flink.table.factories.DynamicTableSourceFactory;

/** Serves {@code 'connector' = 'delta'}. */
public final class DeltaTableFactory implements DynamicTableSourceFactory, DynamicTableSinkFactory {
  public static final String IDENTIFIER = "delta";

  /** The options of the source, the lookup and the sink, since one DDL serves them all. */
  public static final List<Option<?>> OPTIONS =
      Stream.of(SourceOptions.ALL, LookupOptions.ALL, SinkOptions.ALL)
          .flatMap(List::stream)
          .toList();

  @Override
  public String factoryIdentifier() {
    return IDENTIFIER;
  }

  @Override
  public DynamicTableSource createDynamicTableSource(Context context) {
    return create(
        context,
        DynamicTableSource.class,
        options ->
            DeltaTableSource.create(
                options, context.getPhysicalRowDataType(), context.getConfiguration()));
  }

  /** Empty, since Flink's options cannot describe our spellings; {@link TableOptions} checks. */
  @Override
  public Set<ConfigOption<?>> requiredOptions() {
    return Set.of();
  }

  @Override
  public Set<ConfigOption<?>> optionalOptions() {
    return Set.of();
  }

  @Override
  public DynamicTableSink createDynamicTableSink(Context context) {
    return create(
        context, DynamicTableSink.class, options -> DeltaTableSink.create(context, options));
  }

  private static <T> T create(Context context, Class<T> kind, Function<TableOptions, T> maker) {
    return JobClasses.bind(context.getClassLoader(), kind, () -> create(context, maker));
  }

  private static <T> T create(Context context, Function<TableOptions, T> sourceOrSink) {
    ResolvedCatalogTable table = context.getCatalogTable();
    TableOptions options =
        TableOptions.of(table.getOptions(), table.getPartitionKeys(), OPTIONS)
            .withDefaults(context.getConfiguration());
    try {
      return sourceOrSink.apply(options);
    } catch (DeltaException e) {
      throw e.inTable(options.location());
    }
  }
}
