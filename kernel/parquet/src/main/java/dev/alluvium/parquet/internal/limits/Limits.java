package dev.alluvium.parquet.internal.limits;

/** The largest parts of a file that are read, and so the largest that are written. */
public final class Limits {
  public static final int FOOTER_BYTES = 100 << 20;
  public static final int PAGE_BYTES = 1 << 30;

  /** Of one page, and so of one row. */
  public static final int PAGE_ENTRIES = 1 << 26;

  /** A batch takes a little more than the page that it starts in. */
  public static final int BATCH_ENTRIES = PAGE_ENTRIES + (1 << 20);

  private Limits() {}
}
