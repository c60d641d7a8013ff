package dev.alluvium.kernel.internal.features;

/** What a client does to a table. A feature in use may permit only some of these. */
public enum Access {
  READ("read the table"),
  APPEND("add rows"),
  REMOVE("remove rows"),
  ALTER("alter the table"),
  MAINTAIN("checkpoint or clean the log");

  private final String phrase;

  Access(String phrase) {
    this.phrase = phrase;
  }

  /** A phrase that follows "cannot". */
  @Override
  public String toString() {
    return phrase;
  }
}
