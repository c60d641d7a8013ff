package dev.alluvium.oracle;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.net.URI;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** The command that starts {@link SparkServer}, on the class path that Maven wrote down. */
final class SparkJvm {
  private static final List<String> OPENED =
      List.of(
          "java.io",
          "java.lang",
          "java.lang.invoke",
          "java.lang.reflect",
          "java.net",
          "java.nio",
          "java.util",
          "java.util.concurrent",
          "java.util.concurrent.atomic",
          "jdk.internal.ref",
          "sun.nio.ch",
          "sun.nio.cs",
          "sun.util.calendar");

  private static final List<String> QUICK_CLASS_LOADING =
      List.of(
          "-XX:+IgnoreUnrecognizedVMOptions",
          "-XX:+UseTransparentHugePages",
          "-XX:+UnlockExperimentalVMOptions",
          "-XX:SymbolTableSize=524288",
          "-XX:+UnlockDiagnosticVMOptions",
          "-XX:-BytecodeVerificationRemote");

  private SparkJvm() {}

  /** Spark keeps all its own files in {@code home}. */
  static ProcessBuilder in(Path home) throws IOException {
    List<String> command = new ArrayList<>();
    command.add(Path.of(System.getProperty("java.home"), "bin", "java").toString());
    command.addAll(List.of("-Xmx2g", "-Xss4m"));
    // Tests want a quick start, and benchmarks Spark at its best.
    if (!Boolean.getBoolean("alluvium.spark.optimised")) {
      command.addAll(List.of("-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC", "-Xmn256m"));
      command.addAll(QUICK_CLASS_LOADING);
      // On tiny tables, generating code for an expression takes longer than interpreting it.
      command.add("-Dspark.sql.codegen.factoryMode=NO_CODEGEN");
    }
    command.addAll(List.of("-XX:ReservedCodeCacheSize=256m", "-XX:MetaspaceSize=256m"));
    command.addAll(List.of("-Duser.timezone=UTC", "-Dfile.encoding=UTF-8"));
    command.add("-Djava.io.tmpdir=" + home);
    // Standard output carries the answers.
    command.addAll(
        List.of("-Xlog:disable", "-Xlog:all=warning:stderr", "-XX:+DisplayVMOutputToStderr"));
    OPENED.forEach(name -> command.add("--add-opens=java.base/" + name + "=ALL-UNNAMED"));
    command.add("dev.alluvium.oracle.SparkServer");
    ProcessBuilder jvm = new ProcessBuilder(command).directory(home.toFile());
    jvm.environment().put("CLASSPATH", ownClasses() + File.pathSeparator + sparkJars());
    jvm.environment().put("SPARK_LOCAL_IP", "127.0.0.1");
    jvm.environment().put("SPARK_LOCAL_HOSTNAME", "localhost");
    return jvm;
  }

  private static Path ownClasses() {
    return Path.of(
        URI.create(SparkJvm.class.getProtectionDomain().getCodeSource().getLocation().toString()));
  }

  private static String sparkJars() throws IOException {
    try (InputStream list = SparkJvm.class.getResourceAsStream("spark.classpath")) {
      return new String(requireNonNull(list, "Build with Maven first").readAllBytes(), UTF_8);
    }
  }
}
