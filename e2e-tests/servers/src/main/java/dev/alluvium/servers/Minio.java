package dev.alluvium.servers;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.URI;
import java.nio.file.Files;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;

/** MinIO. It checks signatures, and honours conditional writes under a race. */
public final class Minio implements S3Server {
  private static @Nullable Minio shared;

  private final AtomicInteger buckets = new AtomicInteger();
  private final ServerProcess server =
      ServerProcess.start(
          (port, folder) ->
              List.of(
                  ServerProcess.program("minio/bin/minio"),
                  "server",
                  "--certs-dir=" + folder.resolveSibling("certs"),
                  "--address=" + ServerProcess.LOOPBACK + ":" + port,
                  folder.toString()),
          Map.of(
              "MINIO_ROOT_USER", ACCESS_KEY,
              "MINIO_ROOT_PASSWORD", SECRET_KEY,
              "MINIO_UPDATE", "off",
              "MINIO_BROWSER", "off",
              // Spares the memory that it would set aside for production loads.
              "MINIO_CI_CD", "on"),
          "/minio/health/cluster");

  private Minio() {}

  /** The one server of this JVM, which ends with it. */
  public static synchronized Minio shared() {
    if (shared == null) {
      shared = new Minio();
    }
    return shared;
  }

  @Override
  public URI endpoint() {
    return server.endpoint();
  }

  /** On a single drive every folder is a bucket, which spares this module an S3 client. */
  @Override
  public String newBucket() {
    String name = "bucket-" + buckets.incrementAndGet();
    try {
      Files.createDirectory(server.folder().resolve(name));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return name;
  }
}
