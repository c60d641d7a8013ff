package dev.alluvium.testkit.simple;

import dev.alluvium.kernel.data.Cursor;
import dev.alluvium.kernel.engine.FileBatch;
import dev.alluvium.kernel.engine.FileInfo;
import dev.alluvium.kernel.engine.FileSlice;
import dev.alluvium.kernel.engine.ParquetHandler;
import dev.alluvium.kernel.engine.ParquetOptions;
import dev.alluvium.kernel.engine.ParquetSink;
import dev.alluvium.kernel.expressions.Condition;
import dev.alluvium.kernel.types.StructType;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import org.apache.parquet.column.page.PageReadStore;
import org.apache.parquet.example.data.Group;
import org.apache.parquet.example.data.simple.convert.GroupRecordConverter;
import org.apache.parquet.hadoop.ParquetFileReader;
import org.apache.parquet.hadoop.metadata.BlockMetaData;
import org.apache.parquet.io.ColumnIOFactory;
import org.apache.parquet.io.DelegatingSeekableInputStream;
import org.apache.parquet.io.InputFile;
import org.apache.parquet.io.RecordReader;
import org.apache.parquet.io.SeekableInputStream;
import org.apache.parquet.schema.MessageType;

/** Parquet through parquet-hadoop's example records. It reads every column, and takes no hints. */
record RecordParquet(Function<FileInfo, byte[]> files) implements ParquetHandler {
  @Override
  public Cursor<FileBatch> read(List<FileSlice> slices, StructType physical, Condition hint) {
    return Cursor.<FileSlice>of(slices).flatMap(slice -> Cursor.of(read(slice, physical)));
  }

  @Override
  public ParquetSink create(OutputStream out, StructType physical, ParquetOptions options) {
    return new RecordSink(out, physical);
  }

  private List<FileBatch> read(FileSlice slice, StructType physical) {
    InputFile input = inMemory(files.apply(slice.file()));
    List<FileBatch> batches = new ArrayList<>();
    try (ParquetFileReader reader = ParquetFileReader.open(input)) {
      MessageType stored = reader.getFileMetaData().getSchema();
      long next = 0;
      for (BlockMetaData block : reader.getRowGroups()) {
        long middle = block.getStartingPos() + block.getCompressedSize() / 2;
        PageReadStore pages = reader.readNextRowGroup();
        RecordReader<Group> records =
            new ColumnIOFactory()
                .getColumnIO(stored)
                .getRecordReader(pages, new GroupRecordConverter(stored));
        List<Object> rows = new ArrayList<>();
        for (long end = next + block.getRowCount(); next < end; next++) {
          Group record = records.read();
          if (next >= slice.fromRow() && middle >= slice.start() && middle < slice.end()) {
            rows.add(RecordValues.struct(physical, record));
          }
        }
        if (!rows.isEmpty()) {
          batches.add(
              new FileBatch(slice.file(), next - rows.size(), BoxedColumns.batch(physical, rows)));
        }
      }
    } catch (IOException | RuntimeException e) {
      throw SimpleEngine.damaged(slice.file(), e);
    }
    return batches;
  }

  private static InputFile inMemory(byte[] bytes) {
    return new InputFile() {
      @Override
      public long getLength() {
        return bytes.length;
      }

      @Override
      public SeekableInputStream newStream() {
        ByteArrayInputStream in = new ByteArrayInputStream(bytes);
        return new DelegatingSeekableInputStream(in) {
          @Override
          public long getPos() {
            return getLength() - in.available();
          }

          @Override
          public void seek(long position) throws IOException {
            in.reset();
            in.skipNBytes(position);
          }
        };
      }
    };
  }
}
