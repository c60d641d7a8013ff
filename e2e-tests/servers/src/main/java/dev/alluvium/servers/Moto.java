package dev.alluvium.servers;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.URI;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;

/** Moto, which imitates S3, DynamoDB, Glue and STS at one address. It checks no signature. */
public final class Moto implements S3Server {
  private static @Nullable Moto shared;

  private final AtomicInteger buckets = new AtomicInteger();
  private final ServerProcess server =
      ServerProcess.start(
          (port, folder) ->
              List.of(
                  ServerProcess.program("moto/bin/moto_server"),
                  "--host=" + ServerProcess.LOOPBACK,
                  "--port=" + port),
          Map.of("AWS_EC2_METADATA_DISABLED", "true"),
          "/moto-api/");

  private Moto() {}

  /** The one server of this JVM, which ends with it. */
  public static synchronized Moto shared() {
    if (shared == null) {
      shared = new Moto();
    }
    return shared;
  }

  @Override
  public URI endpoint() {
    return server.endpoint();
  }

  @Override
  public String newBucket() {
    String name = "bucket-" + buckets.incrementAndGet();
    try {
      int status = server.send("PUT", "/" + name);
      if (status != 200) {
        throw new IOException("Creating a bucket ended with status " + status);
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return name;
  }
}
