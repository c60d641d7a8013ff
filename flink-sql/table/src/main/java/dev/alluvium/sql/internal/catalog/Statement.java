package dev.alluvium.sql.internal.catalog;

/**
 * Tells which statement Flink is running. It makes the same calls of a catalog for statements that
 * need different answers, and only its stack shows the difference.
 */
final class Statement {
  private Statement() {}

  /** {@code CREATE TABLE AS} or {@code REPLACE TABLE AS}, while Flink sets up the target. */
  static boolean isTableAsSelect() {
    return isWithin(
        "org.apache.flink.table.api.internal.TableEnvironmentImpl", "getModifyOperation");
  }

  /** {@code DROP}, for which Flink first looks the table up. */
  static boolean isDrop() {
    return isWithin("org.apache.flink.table.catalog.CatalogManager", "dropTableInternal");
  }

  /** {@code CREATE VIEW}, of a temporary view too, while Flink works out its columns. */
  static boolean isDefiningView() {
    return isWithin(
        "org.apache.flink.table.planner.operations.converters.SqlNodeConvertUtils",
        "toCatalogView");
  }

  /** Any query, while Flink looks for a table that it names. */
  static boolean isResolvingName() {
    return isWithin("org.apache.flink.table.planner.catalog.DatabaseCalciteSchema", "getTable");
  }

  /** Any query, once Flink has validated it and turns its tables into scans. */
  static boolean isMakingScans() {
    return isWithin("org.apache.calcite.sql2rel.SqlToRelConverter", "convertQuery");
  }

  private static boolean isWithin(String type, String method) {
    return StackWalker.getInstance()
        .walk(
            frames ->
                frames.anyMatch(
                    frame ->
                        frame.getMethodName().equals(method) && frame.getClassName().equals(type)));
  }
}
