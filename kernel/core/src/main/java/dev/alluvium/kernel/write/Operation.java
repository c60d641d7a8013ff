package dev.alluvium.kernel.write;

/** What a transaction is for. It decides which features must be supported, and names the commit. */
public enum Operation {
  /** Adds rows. */
  APPEND,
  /** Adds the rows of one interval of a stream. */
  STREAMING_APPEND,
  /** Replaces rows with new ones. */
  OVERWRITE,
  /**
   * Replaces and deletes rows by their key, with the files of an {@link UpsertWriter}. The old rows
   * are those that the table has when the commit lands, so no other writer's rows conflict with it.
   */
  UPSERT,
  /** Removes rows, and adds none. */
  DELETE,
  /** Gives rows new values, with the work of a {@link RowEditor}. */
  UPDATE,
  /** Changes the schema, properties or protocol. */
  ALTER
}
