package dev.alluvium.sql.internal.catalog;

import java.util.List;
import org.apache.flink.table.catalog.AbstractCatalog;
import org.apache.flink.table.catalog.CatalogFunction;
import org.apache.flink.table.catalog.CatalogPartition;
import org.apache.flink.table.catalog.CatalogPartitionSpec;
import org.apache.flink.table.catalog.ObjectPath;
import org.apache.flink.table.catalog.exceptions.CatalogException;
import org.apache.flink.table.catalog.exceptions.FunctionNotExistException;
import org.apache.flink.table.catalog.stats.CatalogColumnStatistics;
import org.apache.flink.table.catalog.stats.CatalogTableStatistics;
import org.apache.flink.table.expressions.Expression;

/** A catalog that keeps no functions, partitions or statistics. Sources report the log's own. */
abstract class TablesOnlyCatalog extends AbstractCatalog {
  TablesOnlyCatalog(String name, String defaultDatabase) {
    super(name, defaultDatabase);
  }

  @Override
  public List<String> listFunctions(String database) {
    return List.of();
  }

  @Override
  public CatalogFunction getFunction(ObjectPath function) throws FunctionNotExistException {
    throw new FunctionNotExistException(getName(), function);
  }

  @Override
  public boolean functionExists(ObjectPath function) {
    return false;
  }

  @Override
  public void createFunction(ObjectPath name, CatalogFunction function, boolean ignoreIfExists) {
    throw new CatalogException("This catalog keeps no functions. Use CREATE TEMPORARY FUNCTION.");
  }

  @Override
  public void alterFunction(ObjectPath name, CatalogFunction function, boolean ignoreIfMissing)
      throws FunctionNotExistException {
    dropFunction(name, ignoreIfMissing);
  }

  @Override
  public void dropFunction(ObjectPath name, boolean ignoreIfMissing)
      throws FunctionNotExistException {
    if (!ignoreIfMissing) {
      throw new FunctionNotExistException(getName(), name);
    }
  }

  @Override
  public void createPartition(
      ObjectPath table,
      CatalogPartitionSpec partition,
      CatalogPartition details,
      boolean ignoreIfExists) {
    throw partitionsFollowRows();
  }

  @Override
  public void dropPartition(
      ObjectPath table, CatalogPartitionSpec partition, boolean ignoreIfMissing) {
    throw partitionsFollowRows();
  }

  @Override
  public void alterPartition(
      ObjectPath table,
      CatalogPartitionSpec partition,
      CatalogPartition details,
      boolean ignoreIfMissing) {
    throw partitionsFollowRows();
  }

  @Override
  public List<CatalogPartitionSpec> listPartitionsByFilter(
      ObjectPath table, List<Expression> filters) {
    throw new UnsupportedOperationException("Partitions are pruned by the source.");
  }

  @Override
  public CatalogTableStatistics getTableStatistics(ObjectPath table) {
    return CatalogTableStatistics.UNKNOWN;
  }

  @Override
  public CatalogColumnStatistics getTableColumnStatistics(ObjectPath table) {
    return CatalogColumnStatistics.UNKNOWN;
  }

  @Override
  public CatalogTableStatistics getPartitionStatistics(
      ObjectPath table, CatalogPartitionSpec partition) {
    return CatalogTableStatistics.UNKNOWN;
  }

  @Override
  public CatalogColumnStatistics getPartitionColumnStatistics(
      ObjectPath table, CatalogPartitionSpec partition) {
    return CatalogColumnStatistics.UNKNOWN;
  }

  @Override
  public void alterTableStatistics(
      ObjectPath table, CatalogTableStatistics statistics, boolean ignoreIfMissing) {
    throw statisticsAreInLog();
  }

  @Override
  public void alterTableColumnStatistics(
      ObjectPath table, CatalogColumnStatistics statistics, boolean ignoreIfMissing) {
    throw statisticsAreInLog();
  }

  @Override
  public void alterPartitionStatistics(
      ObjectPath table,
      CatalogPartitionSpec partition,
      CatalogTableStatistics statistics,
      boolean ignoreIfMissing) {
    throw statisticsAreInLog();
  }

  @Override
  public void alterPartitionColumnStatistics(
      ObjectPath table,
      CatalogPartitionSpec partition,
      CatalogColumnStatistics statistics,
      boolean ignoreIfMissing) {
    throw statisticsAreInLog();
  }

  private static CatalogException partitionsFollowRows() {
    return new CatalogException(
        "A partition exists for as long as it has rows. Use INSERT INTO, or DELETE FROM with a WHERE on the partition columns.");
  }

  private static CatalogException statisticsAreInLog() {
    return new CatalogException(
        "This catalog keeps no statistics. A Delta table needs no ANALYZE: the planner reads them from its log.");
  }
}
