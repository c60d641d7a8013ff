package dev.alluvium.flink.edit;

import dev.alluvium.flink.TableAccess;
import dev.alluvium.flink.internal.dml.EditTopology;
import dev.alluvium.kernel.write.WriterOptions;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.datastream.DataStreamSink;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.types.logical.RowType;

/**
 * Deletes or updates, in one commit of a batch job, rows that the job has read from the table.
 *
 * @param rows the new values of any columns, then each row's {@code _file_path} and {@code
 *     _row_index}. With no new values the rows are deleted.
 * @param defaultBuffer whether each task replaces the buffer size of {@code files} by a share of
 *     its heap
 */
public record DeltaEdit(
    TableAccess table, RowType rows, WriterOptions files, boolean defaultBuffer) {
  /** Refuses what cannot be edited, and adds the steps to the query's job. */
  public DataStreamSink<?> consume(DataStream<RowData> query, int parallelism) {
    return new EditTopology(table, rows, files, defaultBuffer).consume(query, parallelism);
  }
}
