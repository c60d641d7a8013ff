package dev.alluvium.parquet.write;

import dev.alluvium.kernel.data.Batch;
import dev.alluvium.kernel.data.ColumnData;
import java.lang.reflect.Proxy;
import java.util.List;
import java.util.Set;

/** Columns of another engine: no heap class, and a failure for any look at a null row's value. */
final class ForeignColumns {
  private ForeignColumns() {}

  static Batch wrap(Batch batch) {
    List<ColumnData> columns = batch.columns().stream().map(ForeignColumns::wrap).toList();
    return new Batch(batch.schema(), batch.size(), columns, batch.selection());
  }

  private static ColumnData wrap(ColumnData column) {
    return (ColumnData)
        Proxy.newProxyInstance(
            ColumnData.class.getClassLoader(),
            column.getClass().getInterfaces(),
            (proxy, method, arguments) -> {
              boolean readsValue =
                  arguments != null && !Set.of("isNull", "field").contains(method.getName());
              if (readsValue && column.isNull((Integer) arguments[0])) {
                throw new AssertionError(method.getName() + " of a null row");
              }
              Object result = method.invoke(column, arguments);
              return result instanceof ColumnData child ? wrap(child) : result;
            });
  }
}
