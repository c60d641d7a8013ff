package dev.alluvium.oracle;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.delta.storage.HDFSLogStore;
import java.io.IOException;
import java.io.Writer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Iterator;
import org.apache.hadoop.conf.Configuration;

/**
 * Commits to a local disk atomically. Spark's own store looks for the file and then renames onto
 * it, which replaces a commit that another process makes in between.
 */
public final class LinkingLogStore extends HDFSLogStore {
  public LinkingLogStore(Configuration hadoop) {
    super(hadoop);
  }

  @Override
  public void write(
      org.apache.hadoop.fs.Path path,
      Iterator<String> lines,
      Boolean overwrite,
      Configuration hadoop)
      throws IOException {
    if (overwrite) {
      super.write(path, lines, true, hadoop);
      return;
    }
    Path file = Path.of(path.toUri().getPath());
    Path draft = Files.createTempFile(file.getParent(), ".", ".tmp");
    try {
      try (Writer out = Files.newBufferedWriter(draft, UTF_8)) {
        while (lines.hasNext()) {
          out.append(lines.next()).append('\n');
        }
      }
      Files.createLink(file, draft);
    } finally {
      Files.delete(draft);
    }
  }
}
