package dev.alluvium.parquet.internal.read.page;

import dev.alluvium.parquet.internal.read.file.FileBytes;
import dev.alluvium.parquet.internal.read.file.StoredChunk;
import java.util.Comparator;
import java.util.List;

/**
 * Shares a fixed budget of memory among the chunks read from a row group. A chunk over its share is
 * streamed. Smaller ones are fetched whole, and those that lie close together in one read.
 */
public final class ReadPlan {
  private static final int BUDGET = 16 << 20;
  private static final int MIN_WINDOW = 32 << 10;
  private static final int MAX_WINDOW = 2 << 20;
  private static final int MAX_GAP = 128 << 10;
  private static final int MAX_MERGED_READ = 4 << 20;

  private ReadPlan() {}

  /** A window for each chunk, in the same order. */
  public static List<ChunkWindow> open(FileBytes file, List<StoredChunk> chunks) {
    int capacity = share(chunks);
    List<ChunkWindow> windows =
        chunks.stream().map(chunk -> new ChunkWindow(file, chunk, capacity)).toList();
    List<ChunkWindow> small =
        windows.stream()
            .filter(window -> window.chunk().length() <= capacity)
            .sorted(Comparator.comparingLong(window -> window.chunk().start()))
            .toList();
    for (int first = 0; first < small.size(); ) {
      first += preloadNeighbours(file, small.subList(first, small.size()));
    }
    return windows;
  }

  /** The largest window that keeps the budget, given that small chunks need less than one. */
  private static int share(List<StoredChunk> chunks) {
    long[] lengths = chunks.stream().mapToLong(StoredChunk::length).sorted().toArray();
    long left = BUDGET;
    for (int i = 0; i < lengths.length; i++) {
      long share = left / (lengths.length - i);
      if (lengths[i] > share) {
        return (int) Math.max(MIN_WINDOW, Math.min(MAX_WINDOW, share));
      }
      left -= lengths[i];
    }
    return MAX_WINDOW;
  }

  /** Returns how many windows were dealt with. One without neighbours is left to read itself. */
  private static int preloadNeighbours(FileBytes file, List<ChunkWindow> windows) {
    long start = windows.get(0).chunk().start();
    long end = windows.get(0).chunk().end();
    int count = 1;
    for (; count < windows.size(); count++) {
      StoredChunk next = windows.get(count).chunk();
      if (next.start() - end > MAX_GAP || next.end() - start > MAX_MERGED_READ) {
        break;
      }
      end = Math.max(end, next.end());
    }
    if (count > 1) {
      byte[] bytes = file.read(start, (int) (end - start));
      windows.subList(0, count).forEach(window -> window.preload(bytes, start));
    }
    return count;
  }
}
