package dev.alluvium.kernel.engine;

import dev.alluvium.kernel.data.Batch;

/**
 * Consecutive physical rows of one file.
 *
 * @param firstRow the index in the file of the batch's row 0, counting every row that was skipped
 */
public record FileBatch(FileInfo file, long firstRow, Batch batch) {}
