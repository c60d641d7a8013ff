package dev.alluvium.kernel.write;

/** What a transaction is for. It decides which features must be supported, and names the commit. */
public enum Operation {
  /** Adds rows. */
  APPEND,
  /** Adds the rows of one interval of a stream. */
  STREAMING_APPEND,
  /** Replaces rows with new ones. Only this and {@link #DELETE} may remove rows. */
  OVERWRITE,
  /** Removes rows, and adds none. */
  DELETE,
  /** Changes the schema, properties or protocol. */
  ALTER
}
