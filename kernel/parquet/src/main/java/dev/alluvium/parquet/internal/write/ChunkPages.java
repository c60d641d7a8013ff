package dev.alluvium.parquet.internal.write;

import dev.alluvium.kernel.errors.DeltaException;
import dev.alluvium.kernel.errors.ErrorCode;
import dev.alluvium.parquet.internal.limits.Limits;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.zip.CRC32;
import org.apache.parquet.format.BoundaryOrder;
import org.apache.parquet.format.ColumnIndex;
import org.apache.parquet.format.ColumnMetaData;
import org.apache.parquet.format.DataPageHeader;
import org.apache.parquet.format.DictionaryPageHeader;
import org.apache.parquet.format.Encoding;
import org.apache.parquet.format.OffsetIndex;
import org.apache.parquet.format.PageEncodingStats;
import org.apache.parquet.format.PageHeader;
import org.apache.parquet.format.PageLocation;
import org.apache.parquet.format.PageType;
import org.apache.parquet.format.Statistics;
import org.apache.parquet.format.Util;
import org.jspecify.annotations.Nullable;

/** The compressed pages of one column chunk, with what the footer will say about them. */
final class ChunkPages {
  private static final int INDEX_BOUND_BYTES = 64;
  private static final int CHUNK_BOUND_BYTES = 256;
  private static final int HEAP_PER_PAGE = 384;

  /** A bound that cannot be cut down to this is left out: it could be as long as any value. */
  private static final int MAX_BOUND_BYTES = 4096;

  private final Leaf leaf;
  private final Workspace workspace;
  private final PageCompressor compressor;
  private final List<Page> pages = new ArrayList<>();
  private final Map<Encoding, Integer> pagesByEncoding = new EnumMap<>(Encoding.class);
  private Bounds bounds = Bounds.EMPTY;
  private long rows;
  private long entries;
  private long nulls;
  private long uncompressedBytes;
  private long compressedBytes;

  /** A page whose bounds are as the column index has them. */
  private record Page(
      ByteBuffer header, ByteBuffer body, long firstRow, long nulls, Bounds bounds) {}

  ChunkPages(Leaf leaf, Workspace workspace) {
    this.leaf = leaf;
    this.workspace = workspace;
    this.compressor = new PageCompressor(workspace);
  }

  void add(
      ByteSink body, Encoding encoding, int pageRows, int pageEntries, int pageNulls, Bounds range)
      throws IOException {
    if (pageEntries > Limits.PAGE_ENTRIES) {
      throw overLimit(Limits.PAGE_ENTRIES + " elements");
    }
    PageHeader header =
        new PageHeader()
            .setType(PageType.DATA_PAGE)
            .setData_page_header(
                new DataPageHeader(pageEntries, encoding, Encoding.RLE, Encoding.RLE));
    Bounds indexed = range.hasValues() ? range.forFooter(leaf.type(), INDEX_BOUND_BYTES) : range;
    pages.add(seal(header, body.size(), compressor.compress(body, encoding), pageNulls, indexed));
    pagesByEncoding.merge(encoding, 1, Integer::sum);
    bounds = bounds.union(range, leaf.type());
    rows += pageRows;
    entries += pageEntries;
    nulls += pageNulls;
  }

  Bounds bounds() {
    return bounds;
  }

  /** The chunk's size if these further bytes compress as well as those so far. */
  long sizeWith(long moreBytes) {
    return compressedBytes
        + (pages.isEmpty() ? moreBytes : moreBytes * compressedBytes / uncompressedBytes);
  }

  long heapBytes() {
    return compressedBytes
        + (long) pages.size() * HEAP_PER_PAGE
        + bounds.min.length
        + bounds.max.length;
  }

  WrittenChunk writeTo(CountingStream out, @Nullable Dictionary dictionary) throws IOException {
    ColumnMetaData metadata = new ColumnMetaData();
    if (dictionary != null) {
      PageHeader header =
          new PageHeader()
              .setType(PageType.DICTIONARY_PAGE)
              .setDictionary_page_header(
                  new DictionaryPageHeader(dictionary.size(), Encoding.PLAIN_DICTIONARY));
      metadata.setDictionary_page_offset(out.position());
      metadata.addToEncoding_stats(
          new PageEncodingStats(PageType.DICTIONARY_PAGE, Encoding.PLAIN_DICTIONARY, 1));
      ByteSink body = dictionary.entries();
      write(seal(header, body.size(), workspace.compress(body), 0, Bounds.EMPTY), out);
    }
    metadata.setData_page_offset(out.position());
    OffsetIndex offsets = new OffsetIndex();
    for (Page page : pages) {
      int size = page.header().capacity() + page.body().capacity();
      offsets.addToPage_locations(new PageLocation(out.position(), size, page.firstRow()));
      write(page, out);
    }
    metadata.addToEncodings(Encoding.RLE);
    pagesByEncoding.forEach(
        (encoding, count) -> {
          metadata.addToEncodings(encoding);
          metadata.addToEncoding_stats(new PageEncodingStats(PageType.DATA_PAGE, encoding, count));
        });
    metadata
        .setType(leaf.type().physical())
        .setPath_in_schema(leaf.storedPath())
        .setCodec(workspace.codec())
        .setNum_values(entries)
        .setTotal_uncompressed_size(uncompressedBytes)
        .setTotal_compressed_size(compressedBytes)
        .setStatistics(statistics());
    boolean indexed =
        bounds != Bounds.UNKNOWN
            && pages.stream().allMatch(page -> page.bounds().max.length <= MAX_BOUND_BYTES);
    return new WrittenChunk(metadata, indexed ? columnIndex() : null, offsets);
  }

  private Page seal(PageHeader header, int size, byte[] compressed, int pageNulls, Bounds indexed)
      throws IOException {
    if (Math.max(size, compressed.length) > Limits.PAGE_BYTES) {
      throw overLimit("1 GB");
    }
    CRC32 checksum = new CRC32();
    checksum.update(compressed);
    header
        .setUncompressed_page_size(size)
        .setCompressed_page_size(compressed.length)
        .setCrc((int) checksum.getValue());
    ByteSink headerBytes = new ByteSink();
    Util.writePageHeader(header, headerBytes);
    uncompressedBytes += (long) headerBytes.size() + size;
    compressedBytes += (long) headerBytes.size() + compressed.length;
    return new Page(
        ByteBuffer.wrap(headerBytes.toByteArray()),
        ByteBuffer.wrap(compressed),
        rows,
        pageNulls,
        indexed);
  }

  private DeltaException overLimit(String limit) {
    return new DeltaException(
        ErrorCode.UNSUPPORTED_FEATURE,
        "A Parquet page of the column %s would be over the limit of %s. Write smaller values."
            .formatted(leaf.path(), limit));
  }

  private Statistics statistics() {
    Statistics statistics = new Statistics().setNull_count(nulls);
    Bounds stored = bounds.hasValues() ? bounds.forFooter(leaf.type(), CHUNK_BOUND_BYTES) : bounds;
    if (stored.hasValues() && stored.max.length <= MAX_BOUND_BYTES) {
      statistics
          .setMin_value(stored.min)
          .setMax_value(stored.max)
          .setIs_min_value_exact(Arrays.equals(stored.min, bounds.min))
          .setIs_max_value_exact(Arrays.equals(stored.max, bounds.max));
    }
    return statistics;
  }

  private ColumnIndex columnIndex() {
    // Claiming no order is always true; an order would only let readers search by bisection.
    ColumnIndex index = new ColumnIndex().setBoundary_order(BoundaryOrder.UNORDERED);
    for (Page page : pages) {
      index.addToNull_pages(page.bounds() == Bounds.EMPTY);
      index.addToMin_values(ByteBuffer.wrap(page.bounds().min));
      index.addToMax_values(ByteBuffer.wrap(page.bounds().max));
      index.addToNull_counts(page.nulls());
    }
    return index;
  }

  private static void write(Page page, OutputStream out) throws IOException {
    out.write(page.header().array());
    out.write(page.body().array());
  }
}
