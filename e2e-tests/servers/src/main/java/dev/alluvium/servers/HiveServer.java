package dev.alluvium.servers;

import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Hive's standalone metastore in a JVM of its own, on Derby in memory. */
public final class HiveServer {
  private static final String PACKAGE = "org.apache.hadoop.hive.metastore.";

  private static @Nullable HiveServer shared;

  private final ServerProcess server = ServerProcess.start(HiveServer::command, Map.of(), "");

  private HiveServer() {}

  /** The one server of this JVM, which ends with it. */
  public static synchronized HiveServer shared() {
    if (shared == null) {
      shared = new HiveServer();
    }
    return shared;
  }

  public int port() {
    return server.endpoint().getPort();
  }

  /** As in {@code hive.metastore.uris}. */
  public String address() {
    return "thrift://" + ServerProcess.LOOPBACK + ":" + port();
  }

  public Path warehouse() {
    return server.folder();
  }

  private static List<String> command(int port, Path folder) {
    return List.of(
        Path.of(System.getProperty("java.home"), "bin", "java").toString(),
        "-Xmx512m",
        "-XX:TieredStopAtLevel=1",
        "-XX:+UseSerialGC",
        "-Djavax.jdo.option.ConnectionURL=jdbc:derby:memory:metastore;create=true",
        "-Dderby.locks.deadlockTimeout=1",
        "-Ddatanucleus.schema.autoCreateAll=true",
        "-Dmetastore.schema.verification=false",
        "-Dmetastore.try.direct.sql=false",
        "-Dmetastore.hmshandler.retry.interval=100ms",
        "-Dmetastore.warehouse.dir=" + folder,
        "-Dmetastore.thrift.bind.host=" + ServerProcess.LOOPBACK,
        // The defaults need the rest of Hive.
        "-Dmetastore.task.threads.always=" + PACKAGE + "events.EventCleanerTask",
        "-Dmetastore.expression.proxy=" + PACKAGE + "DefaultPartitionExpressionProxy",
        "-cp",
        ServerProcess.program("hive-metastore") + "/*",
        PACKAGE + "HiveMetaStore",
        "-p",
        Integer.toString(port));
  }
}
