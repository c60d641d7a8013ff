package dev.alluvium.clusters;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.net.ConnectException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** A standalone session cluster, driven as its users drive it: by the SQL client and by REST. */
final class Cluster implements AutoCloseable {
  private final FlinkHome home;
  private final HttpClient http = HttpClient.newHttpClient();
  private final List<Process> servers = new ArrayList<>();
  private final List<Process> clients = new ArrayList<>();

  Cluster(FlinkHome home) {
    this.home = home;
  }

  /** Starts the JobManager and one TaskManager, which it returns. */
  Process start() throws Exception {
    server("jobmanager.sh");
    Process taskManager = addTaskManager();
    Await.until(
        "the cluster is up",
        () -> {
          assertThat(servers).as("see %s", home.dir()).allMatch(Process::isAlive);
          try {
            return get("/overview").contains("\"taskmanagers\":1");
          } catch (ConnectException e) {
            return false;
          }
        });
    return taskManager;
  }

  Process addTaskManager() throws IOException {
    return server("taskmanager.sh");
  }

  List<Process> liveServers() {
    return servers.stream().filter(Process::isAlive).toList();
  }

  /** What the SQL client prints for a script. It stops at an error, but exits with 0. */
  String trySql(String script, Path... jobJars) throws Exception {
    Path file = Files.writeString(home.dir().resolve("script" + clients.size() + ".sql"), script);
    Path output = home.dir().resolve("log/client" + clients.size() + ".txt");
    List<String> args = new ArrayList<>(List.of("-f", file.toString()));
    args.addAll(List.of("--history", home.dir().resolve("tmp/history").toString()));
    for (Path jar : jobJars) {
      args.addAll(List.of("-j", jar.toString()));
    }
    Process client = home.start(output, "sql-client.sh", args.toArray(String[]::new));
    clients.add(client);
    int status = client.waitFor();
    String printed = Files.readString(output);
    assertThat(status).as(printed).isZero();
    return printed;
  }

  String sql(String script, Path... jobJars) throws Exception {
    String printed = trySql(script, jobJars);
    assertThat(printed).doesNotContain("[ERROR]");
    return printed;
  }

  /** Runs a script that leaves one job running, and returns its id. */
  String submit(String script, Path... jobJars) throws Exception {
    return find("Job ID: (\\w+)", sql(script, jobJars));
  }

  /** Waits, but not for a job that has ended. */
  void whileRunning(String job, String what, Callable<Boolean> condition) throws Exception {
    Await.until(
        what,
        () -> {
          if (state(job).matches("FAILED|FINISHED|CANCELED")) {
            throw new AssertionError(get("/jobs/" + job + "/exceptions"));
          }
          return condition.call();
        });
  }

  /** How often the job has gone back to a checkpoint or savepoint. */
  int restores(String job) throws Exception {
    return Integer.parseInt(find("\"restored\":(\\d+)", get("/jobs/" + job + "/checkpoints")));
  }

  /** Returns where the savepoint is. */
  String stopWithSavepoint(String job) throws Exception {
    String body =
        "{\"targetDirectory\":\"%s\"}".formatted(home.dir().resolve("savepoints").toUri());
    String trigger =
        send(request("/jobs/" + job + "/stop").POST(HttpRequest.BodyPublishers.ofString(body)));
    String status = "/jobs/" + job + "/savepoints/" + find("\"request-id\":\"(\\w+)", trigger);
    Await.until("the savepoint is taken", () -> get(status).contains("\"COMPLETED\""));
    String location = find("\"location\":\"([^\"]+)", get(status));
    Await.until("the job has ended", () -> state(job).equals("FINISHED"));
    return location;
  }

  String get(String path) throws IOException, InterruptedException {
    return send(request(path));
  }

  @Override
  public void close() {
    clients.forEach(client -> client.destroyForcibly().onExit().join());
    servers.forEach(server -> server.destroyForcibly().onExit().join());
  }

  private String state(String job) throws Exception {
    return find("\"status\":\"(\\w+)", get("/jobs/" + job + "/status"));
  }

  private Process server(String script) throws IOException {
    Path output = home.dir().resolve("log/server" + servers.size() + ".txt");
    Process server = home.start(output, script, "start-foreground");
    servers.add(server);
    return server;
  }

  private HttpRequest.Builder request(String path) {
    return HttpRequest.newBuilder(URI.create("http://127.0.0.1:" + home.restPort() + path))
        .version(HttpClient.Version.HTTP_1_1);
  }

  private String send(HttpRequest.Builder request) throws IOException, InterruptedException {
    return http.send(request.build(), HttpResponse.BodyHandlers.ofString()).body();
  }

  private static String find(String pattern, String text) {
    Matcher found = Pattern.compile(pattern).matcher(text);
    assertThat(found.find()).as("%s in %s", pattern, text).isTrue();
    return found.group(1);
  }
}
