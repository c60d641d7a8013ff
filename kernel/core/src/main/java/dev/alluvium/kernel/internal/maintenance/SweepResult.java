package dev.alluvium.kernel.internal.maintenance;

import dev.alluvium.kernel.engine.Location;
import dev.alluvium.kernel.internal.codec.TagReader;
import dev.alluvium.kernel.internal.codec.TagWriter;
import dev.alluvium.kernel.maintenance.MaintenanceResult;
import java.util.List;
import java.util.stream.Stream;

/** The files that a vacuum deleted or would delete, with the first few by name. */
record SweepResult(long files, long bytes, List<Location> examples) implements MaintenanceResult {
  static final SweepResult NOTHING = new SweepResult(0, 0, List.of());

  private static final int MAX_EXAMPLES = 1000;
  private static final int FILES = 1;
  private static final int BYTES = 2;
  private static final int EXAMPLE = 3;

  static SweepResult decode(byte[] form) {
    TagReader in = new TagReader(MaintenanceForms.RESULT, form, MaintenanceForms.VERSION, EXAMPLE);
    return new SweepResult(
        in.number(FILES),
        in.number(BYTES),
        in.strings(EXAMPLE).stream().map(MaintenanceForms::location).toList());
  }

  SweepResult plus(SweepResult more) {
    return new SweepResult(
        files + more.files,
        bytes + more.bytes,
        Stream.concat(examples.stream(), more.examples.stream()).limit(MAX_EXAMPLES).toList());
  }

  @Override
  public byte[] toBytes() {
    return MaintenanceForms.wrap(
        MaintenanceForms.VACUUM,
        new TagWriter(MaintenanceForms.VERSION)
            .number(FILES, files)
            .number(BYTES, bytes)
            .strings(EXAMPLE, examples.stream().map(Location::toUri).toList()));
  }
}
