package dev.alluvium.servers;

import dev.alluvium.servers.GcsCall.Answer;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** A resumable upload to the {@link GcsStandIn}. */
final class GcsSession {
  private static final int QUANTUM = 256 << 10;

  private final GcsObjects bucket;
  private final Map<String, String> fields;
  private final String ifGenerationMatch;
  private final StringBuilder bytes = new StringBuilder();
  private @Nullable Answer outcome;

  GcsSession(GcsObjects bucket, Map<String, String> fields, String ifGenerationMatch) {
    this.bucket = bucket;
    this.fields = fields;
    this.ifGenerationMatch = ifGenerationMatch;
  }

  boolean isOpen() {
    return outcome == null;
  }

  /** The service may keep less than it was sent, which the last argument imitates. */
  Answer serve(GcsCall call, boolean keepsLess) {
    if (outcome != null) {
      return outcome;
    }
    if (call.method().equals("DELETE")) {
      return end(Answer.empty(499));
    }
    String[] range = call.header("Content-Range").split("[ /-]", 4);
    int known = bytes.length() - Integer.parseInt(range[1]);
    boolean isLast = !range[3].equals("*");
    int length = call.body().length();
    if (known < 0 || (!isLast && length % QUANTUM != 0)) {
      return end(Answer.error(400, "The chunk leaves a gap, or has a wrong size."));
    }
    bytes.append(
        call.body(), known, keepsLess ? Math.max(known, Math.min(QUANTUM, length)) : length);
    if (!isLast || bytes.length() < Integer.parseInt(range[3])) {
      return new Answer(308, Map.of("Range", "bytes=0-" + (bytes.length() - 1)), "");
    }
    fields.put("/crc32c", call.header("x-goog-hash").replace("crc32c=", ""));
    return end(bucket.insert(fields, ifGenerationMatch, bytes.toString()));
  }

  private Answer end(Answer answer) {
    outcome = answer;
    bytes.setLength(0);
    bytes.trimToSize();
    return answer;
  }
}
