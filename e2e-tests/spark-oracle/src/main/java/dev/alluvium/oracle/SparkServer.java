package dev.alluvium.oracle;

import java.io.BufferedOutputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import scala.jdk.javaapi.CollectionConverters;

/**
 * The Spark side of {@link SparkOracle}. It answers on its standard streams until they close or, if
 * given a port, gives each loopback connection a session of its own.
 */
public final class SparkServer {
  private SparkServer() {}

  public static void main(String[] args) throws IOException {
    OutputStream answers = System.out;
    System.setOut(System.err);
    if (args.length == 0) {
      // The streams close too, but Spark may be in a statement that never ends.
      ProcessHandle parent = ProcessHandle.current().parent().orElseThrow();
      var unused = parent.onExit().thenRun(() -> Runtime.getRuntime().halt(0));
      serve(start(), System.in, answers);
      System.exit(0);
    }
    try (ServerSocket server =
        new ServerSocket(Integer.parseInt(args[0]), 0, InetAddress.getLoopbackAddress())) {
      SparkSession spark = start();
      while (true) {
        Socket client = server.accept();
        InputStream in = client.getInputStream();
        OutputStream out = client.getOutputStream();
        new Thread(() -> serve(spark.newSession(), in, out)).start();
      }
    }
  }

  /** The tables of tests are tiny, so whatever prepares for much data is off. */
  private static SparkSession start() {
    return SparkSession.builder()
        .master("local[2]")
        .config("spark.log.level", "ERROR")
        .config("spark.driver.host", "127.0.0.1")
        .config("spark.driver.bindAddress", "127.0.0.1")
        .config("spark.ui.enabled", false)
        .config("spark.default.parallelism", 1)
        .config("spark.sql.shuffle.partitions", 1)
        .config("spark.sql.adaptive.enabled", false)
        .config("spark.sql.codegen.wholeStage", false)
        .config("spark.sql.ui.explainMode", "simple")
        .config("spark.sql.ui.retainedExecutions", 1)
        .config("spark.sql.sources.parallelPartitionDiscovery.parallelism", 1)
        .config("spark.sql.session.timeZone", "UTC")
        .config("spark.sql.datetime.java8API.enabled", true)
        .config("spark.sql.sources.default", "delta")
        .config("spark.sql.extensions", "io.delta.sql.DeltaSparkSessionExtension")
        .config(
            "spark.sql.catalog.spark_catalog", "org.apache.spark.sql.delta.catalog.DeltaCatalog")
        .config("spark.sql.codegen.cache.maxEntries", 2000)
        .config("spark.delta.logStore.file.impl", LinkingLogStore.class.getName())
        .config("spark.databricks.delta.snapshotPartitions", 1)
        .config("spark.databricks.delta.delta.log.cacheSize", 16)
        .getOrCreate();
  }

  private static void serve(SparkSession spark, InputStream in, OutputStream out) {
    SparkSession.setActiveSession(spark);
    try (DataInputStream statements = new DataInputStream(in);
        DataOutputStream answers = new DataOutputStream(new BufferedOutputStream(out))) {
      while (true) {
        answer(spark, Wire.read(statements).get(0), answers);
      }
    } catch (IOException e) {
      System.err.println("The client has gone: " + e);
    }
  }

  private static void answer(SparkSession spark, String sql, DataOutputStream answers)
      throws IOException {
    List<String> lines = new ArrayList<>();
    boolean succeeded = true;
    try {
      RowText text = new RowText(SparkServer::plain);
      spark.sql(sql).collectAsList().forEach(row -> lines.add(text.of(row)));
    } catch (Exception | AssertionError | LinkageError e) {
      succeeded = false;
      lines.clear();
      for (Throwable cause = e; cause != null; cause = cause.getCause()) {
        lines.add(cause.toString());
      }
    }
    answers.writeBoolean(succeeded);
    Wire.write(answers, lines);
  }

  private static Object plain(Object value) {
    if (value instanceof Row row) {
      return new RowText.Fields(IntStream.range(0, row.size()).mapToObj(row::get).toList());
    }
    if (value instanceof scala.collection.Seq<?> elements) {
      return CollectionConverters.asJava(elements);
    }
    if (value instanceof scala.collection.Map<?, ?> entries) {
      return CollectionConverters.asJava(entries);
    }
    return value;
  }
}
