package dev.alluvium.bundle.gcp;

import dev.alluvium.engine.DefaultEngine;
import dev.alluvium.kernel.engine.Engine;
import dev.alluvium.kernel.engine.Location;
import dev.alluvium.kernel.engine.RangeReader;
import dev.alluvium.kernel.engine.Storage;
import java.io.IOException;
import java.util.List;
import java.util.Map;

/** Makes every kind of request, as a service account. */
public final class UseGcs {
  private UseGcs() {}

  /** Takes a bucket, an endpoint and a key. */
  public static void main(String[] args) throws IOException {
    Location small = Location.of(args[0]).child("small");
    Location large = small.parent().child("large");
    try (Engine engine =
        DefaultEngine.create(Map.of("gcs.endpoint", args[1], "gcs.credentials-json", args[2]))) {
      Storage store = engine.storage();
      store.replace(small, out -> out.write(7));
      store.replace(large, out -> out.write(new byte[9 << 20]));
      boolean putTwice = store.putIfAbsent(small, out -> out.write(8));
      store.delete(List.of(large, large.child("missing")));
      byte[] read = new byte[1];
      try (RangeReader reader = store.open(small, 1)) {
        reader.readFully(0, read, 0, 1);
      }
      if (putTwice || read[0] != 7 || store.walk(small.parent()).toList().size() != 1) {
        throw new AssertionError("The bucket does not hold what was written.");
      }
    }
  }
}
