package dev.alluvium.sql.internal.procedures;

import dev.alluvium.flink.internal.TableAccess;
import java.util.List;
import java.util.function.Function;
import org.apache.flink.table.catalog.ObjectPath;
import org.apache.flink.table.catalog.exceptions.DatabaseNotExistException;
import org.apache.flink.table.catalog.exceptions.ProcedureNotExistException;
import org.apache.flink.table.procedures.Procedure;

/**
 * The procedures of one catalog.
 *
 * @param tables finds a table by its name or its path
 */
public record Procedures(String catalog, Function<String, TableAccess> tables) {
  public List<String> list(String database) throws DatabaseNotExistException {
    return List.of();
  }

  public Procedure get(ObjectPath name) throws ProcedureNotExistException {
    throw new ProcedureNotExistException(catalog, name);
  }
}
