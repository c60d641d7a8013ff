package dev.alluvium.benchmarks;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.configuration.RestOptions;
import org.apache.flink.runtime.minicluster.MiniCluster;
import org.apache.flink.runtime.minicluster.MiniClusterConfiguration;
import org.apache.flink.runtime.util.EnvironmentInformation;
import org.apache.flink.table.api.TableEnvironment;
import org.apache.flink.table.api.TableResult;
import org.apache.flink.table.types.logical.RowType;
import org.apache.flink.util.FileUtils;

/** Sends each data set into a table of each peer and back, through Flink SQL. */
public final class SqlBenchmark {
  private static final Map<String, String> FLINK =
      Map.of(
          "execution.runtime-mode",
          "batch",
          "parallelism.default",
          "1",
          "execution.batch.adaptive.auto-parallelism.enabled",
          "false",
          "table.dml-sync",
          "true",
          "execution.target",
          "remote",
          "rest.address",
          "127.0.0.1",
          "rest.bind-port",
          "0",
          "rest.bind-address",
          "127.0.0.1",
          "jobmanager.bind-host",
          "127.0.0.1",
          "taskmanager.bind-host",
          "127.0.0.1");

  private final MiniCluster cluster;
  private final DataSet data;
  private final Path staged;
  private final Path table;

  private SqlBenchmark(MiniCluster cluster, DataSet data, Path folder) {
    this.cluster = cluster;
    this.data = data;
    this.staged = folder.resolve("staged");
    this.table = folder.resolve("table");
  }

  /** The arguments are the scale and the number of timed rounds. */
  public static void main(String[] args) throws Exception {
    double scale = args.length > 0 ? Double.parseDouble(args[0]) : 1;
    int rounds = args.length > 1 ? Integer.parseInt(args[1]) : 3;
    System.out.printf(
        "Flink %s, Java %s, %d cores, %d MB of heap%n",
        EnvironmentInformation.getVersion(),
        Runtime.version(),
        Runtime.getRuntime().availableProcessors(),
        Runtime.getRuntime().maxMemory() >> 20);
    Path folder = Files.createTempDirectory(Path.of("target").toAbsolutePath(), "data-");
    MiniCluster cluster =
        new MiniCluster(
            new MiniClusterConfiguration.Builder()
                .setConfiguration(Configuration.fromMap(FLINK))
                .build());
    try {
      cluster.start();
      for (DataSet data : List.<DataSet>of(new Lineitem(scale))) {
        new SqlBenchmark(cluster, data, folder).run(rounds);
      }
    } finally {
      cluster.close();
      FileUtils.deleteDirectory(folder.toFile());
    }
  }

  private void run(int rounds) throws Exception {
    Checksum expected = StagedRows.write(data, staged);
    System.out.printf("%n%s: %s%n", data.name(), expected);
    round("warm-up", expected, new Report());
    Report report = new Report();
    for (int round = 1; round <= rounds; round++) {
      round("round " + round, expected, report);
    }
    report.print(System.out);
  }

  private void round(String name, Checksum expected, Report report) throws Exception {
    for (Peer peer : Peer.ALL) {
      Timing write = copy(Peer.HARNESS, staged, peer, table);
      Timing read = read(peer, table, expected);
      report.add("write", peer.name(), write);
      report.add("read", peer.name(), read);
      System.out.printf(
          Locale.ROOT,
          "  %-8s %-22s write %6.2f s, read %6.2f s, %.1f MB, checksum matches%n",
          name,
          peer.name(),
          write.wall(),
          read.wall(),
          bytesIn(table) / 1e6);
      FileUtils.deleteDirectory(table.toFile());
    }
    report.add("baseline", Peer.HARNESS.name(), read(Peer.HARNESS, staged, expected));
  }

  private Timing read(Peer peer, Path path, Checksum expected) throws Exception {
    Timing timing = copy(peer, path, Peer.HARNESS, staged);
    Checksum actual = ChecksumSink.take();
    if (!actual.equals(expected)) {
      throw new IllegalStateException(
          "%s gave %s, not %s".formatted(peer.name(), actual, expected));
    }
    return timing;
  }

  /** Times the whole statement: planning, submission, the job and its commit. */
  private Timing copy(Peer from, Path fromPath, Peer to, Path toPath) throws Exception {
    int port = cluster.getRestAddress().get().getPort();
    TableEnvironment flink =
        TableEnvironment.create(Configuration.fromMap(FLINK).set(RestOptions.PORT, port));
    flink.executeSql(ddl("origin", from, fromPath));
    flink.executeSql(ddl("destination", to, toPath));
    return Timing.of(
        () -> {
          TableResult insert = flink.executeSql("INSERT INTO destination SELECT * FROM origin");
          // Flink's client polls for the end ever more rarely, which would add up to two seconds.
          return cluster
              .requestJobResult(insert.getJobClient().orElseThrow().getJobID())
              .get()
              .toJobExecutionResult(getClass().getClassLoader());
        });
  }

  private String ddl(String name, Peer peer, Path path) {
    String columns =
        data.type().getFields().stream()
            .map(RowType.RowField::asSerializableString)
            .collect(Collectors.joining(", "));
    return "CREATE TABLE %s (%s) WITH (%s, 'path' = '%s')"
        .formatted(name, columns, peer.options(), path.toString().replace("'", "''"));
  }

  private static long bytesIn(Path folder) throws IOException {
    try (Stream<Path> files = Files.walk(folder)) {
      return files.filter(Files::isRegularFile).mapToLong(file -> file.toFile().length()).sum();
    }
  }
}
