package dev.alluvium.oracle;

import java.io.BufferedInputStream;
import java.io.BufferedOutputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.Socket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Runs Spark SQL, in UTC, one statement at a time.
 *
 * <pre>{@code
 * SparkOracle spark = SparkOracle.shared();
 * spark.execute("INSERT INTO %s VALUES (1, 'a')".formatted(SparkOracle.table(dir)));
 * assertThat(spark.query("SELECT * FROM " + SparkOracle.table(dir))).containsExactly("1, 'a'");
 * }</pre>
 *
 * <p>Spark starts on first use and ends with this JVM. To spare the start while working on a test,
 * run {@link SparkServer} with a port, and give that as the property {@code alluvium.spark.port}.
 */
public final class SparkOracle {
  private static @Nullable SparkOracle shared;

  private final DataInputStream answers;
  private final DataOutputStream statements;
  private final String whereToLook;

  private SparkOracle(InputStream answers, OutputStream statements, String whereToLook) {
    this.answers = new DataInputStream(new BufferedInputStream(answers));
    this.statements = new DataOutputStream(new BufferedOutputStream(statements));
    this.whereToLook = whereToLook;
  }

  /** The one session of this JVM. A test that changes a setting must reset it. */
  public static synchronized SparkOracle shared() {
    if (shared == null) {
      Integer port = Integer.getInteger("alluvium.spark.port");
      try {
        shared = port == null ? start("spark", jvm -> {}) : attach(port);
      } catch (IOException e) {
        throw new UncheckedIOException("Cannot reach Spark", e);
      }
    }
    return shared;
  }

  /** Another Spark, whose catalog is a Hive metastore. The folder has the jars of spark-hive. */
  public static SparkOracle onHive(String metastore, Path jars) throws IOException {
    return start(
        "spark-hive",
        jvm -> {
          jvm.command().add(1, "-Dspark.sql.catalogImplementation=hive");
          jvm.command().add(1, "-Dspark.hadoop.hive.metastore.uris=" + metastore);
          jvm.command().add(1, "-Dspark.hadoop.hive.exec.scratchdir=" + jvm.directory() + "/hive");
          jvm.environment().merge("CLASSPATH", File.pathSeparator + jars + "/*", String::concat);
        });
  }

  /** How Spark SQL names the table in a directory. */
  public static String table(Path directory) {
    return "delta.`" + directory.toAbsolutePath().toString().replace("`", "``") + "`";
  }

  /** Runs statements in order, and throws a {@link SparkFailure} at the first that fails. */
  public void execute(String... sql) {
    for (String statement : sql) {
      query(statement);
    }
  }

  /** The rows in Spark's order, each as {@link RowText}. Throws a {@link SparkFailure}. */
  public synchronized List<String> query(String sql) {
    try {
      Wire.write(statements, List.of(sql));
      boolean succeeded = answers.readBoolean();
      List<String> lines = Wire.read(answers);
      if (!succeeded) {
        throw new SparkFailure(sql, lines);
      }
      return lines;
    } catch (IOException e) {
      throw new UncheckedIOException("Spark has ended. See " + whereToLook, e);
    }
  }

  private static SparkOracle attach(int port) throws IOException {
    Socket socket = new Socket(InetAddress.getLoopbackAddress(), port);
    return new SparkOracle(
        socket.getInputStream(), socket.getOutputStream(), "the server on port " + port);
  }

  private static SparkOracle start(String folder, Consumer<ProcessBuilder> adjust)
      throws IOException {
    Path home = Files.createDirectories(Path.of("target", folder).toAbsolutePath());
    Path log = home.resolve("spark.log");
    ProcessBuilder jvm = SparkJvm.in(home).redirectError(log.toFile());
    adjust.accept(jvm);
    Process spark = jvm.start();
    return new SparkOracle(spark.getInputStream(), spark.getOutputStream(), log.toString());
  }
}
