package dev.alluvium.clusters;

import java.nio.file.Path;

/** Where the build leaves the shaded jars. */
final class Bundles {
  private Bundles() {}

  /** The jar of the module in this folder of {@code flink-sql}. */
  static Path jar(String module) {
    String artifact = module.equals("bundle") ? "flink-bundle" : module;
    String name = "alluvium-%s-%s.jar".formatted(artifact, System.getProperty("alluvium.version"));
    return Path.of("../../flink-sql", module, "target", name).toAbsolutePath().normalize();
  }
}
