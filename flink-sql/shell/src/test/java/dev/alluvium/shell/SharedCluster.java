package dev.alluvium.shell;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.ByteArrayOutputStream;

/** One cluster for all the tests of this JVM. It stops with the JVM. */
final class SharedCluster {
  private static EmbeddedCluster cluster;

  private SharedCluster() {}

  static synchronized EmbeddedCluster get() throws Exception {
    if (cluster == null) {
      cluster = EmbeddedCluster.start();
    }
    return cluster;
  }

  /** What the script prints. */
  static String run(String sql) throws Exception {
    ByteArrayOutputStream out = new ByteArrayOutputStream();
    SqlShell.run(get(), Script.of("test.sql", sql), out);
    return out.toString(UTF_8);
  }
}
