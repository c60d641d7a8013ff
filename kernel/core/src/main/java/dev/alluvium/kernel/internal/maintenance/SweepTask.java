package dev.alluvium.kernel.internal.maintenance;

import dev.alluvium.kernel.engine.Location;
import dev.alluvium.kernel.internal.codec.TagReader;
import dev.alluvium.kernel.internal.codec.TagWriter;
import dev.alluvium.kernel.internal.log.TableLog;
import dev.alluvium.kernel.internal.read.TableContext;
import dev.alluvium.kernel.maintenance.MaintenanceResult;

/**
 * One share of a vacuum: the files and directories in the table's root whose names hash to it.
 *
 * @param cutoff what was written or removed after this time is kept, in milliseconds
 */
record SweepTask(Location root, String tableId, long cutoff, int share, int shares, boolean dryRun)
    implements TableTask {

  private static final int ROOT = 1;
  private static final int TABLE_ID = 2;
  private static final int CUTOFF = 3;
  private static final int SHARE = 4;
  private static final int SHARES = 5;
  private static final int DRY_RUN = 6;

  static SweepTask decode(byte[] bytes) {
    TagReader in = new TagReader(MaintenanceForms.TASK, bytes, MaintenanceForms.VERSION, DRY_RUN);
    return new SweepTask(
        MaintenanceForms.location(in.string(ROOT)),
        in.string(TABLE_ID),
        in.number(CUTOFF),
        (int) in.number(SHARE, 0, in.integer(SHARES) - 1L),
        in.integer(SHARES),
        in.number(DRY_RUN) != 0);
  }

  boolean owns(Location inRoot) {
    return Math.floorMod(inRoot.name().hashCode(), shares) == share;
  }

  @Override
  public long sizeInBytes() {
    return 0;
  }

  @Override
  public MaintenanceResult run(TableLog log) {
    return new TableContext(root).get(() -> new Sweeper(log, this).run());
  }

  @Override
  public byte[] toBytes() {
    return MaintenanceForms.wrap(
        MaintenanceForms.VACUUM,
        new TagWriter(MaintenanceForms.VERSION)
            .string(ROOT, root.toUri())
            .string(TABLE_ID, tableId)
            .number(CUTOFF, cutoff)
            .number(SHARE, (long) share)
            .number(SHARES, (long) shares)
            .number(DRY_RUN, dryRun ? 1L : 0L));
  }
}
