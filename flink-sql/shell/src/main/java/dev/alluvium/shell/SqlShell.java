package dev.alluvium.shell;

import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.Path;
import java.util.Iterator;
import java.util.function.Consumer;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.table.api.config.TableConfigOptions;
import org.apache.flink.table.client.cli.CliClient;
import org.apache.flink.table.client.cli.Printer;
import org.apache.flink.table.client.cli.TerminalUtils;
import org.apache.flink.table.client.cli.parser.SqlCommandParserImpl;
import org.apache.flink.table.client.cli.parser.SqlMultiLineParser;
import org.apache.flink.table.client.gateway.SqlExecutionException;
import org.jline.reader.EOFError;
import org.jline.reader.Parser;
import org.jline.reader.SyntaxError;
import org.jline.terminal.Terminal;

/** Flink's SQL client, at a prompt or on a script. */
final class SqlShell {
  private SqlShell() {}

  static void interact(EmbeddedCluster cluster) throws Exception {
    Path history = Path.of(System.getProperty("user.home"), ".flink-sql-history");
    Consumer<String> report = failure -> System.err.println("\n[ERROR] " + failure);
    try (LocalSession session = new LocalSession(cluster, cluster.jobConfig(), report);
        CliClient client = new CliClient(CliClient.DEFAULT_TERMINAL_FACTORY, session, history)) {
      client.executeInInteractiveMode();
      int running = cluster.cancelRunningJobs();
      if (running > 0) {
        System.out.println("Cancelled " + running + " running job(s). Their commits so far stay.");
      }
    }
  }

  /**
   * Stops at the first failure. The client's own loop over a file would hide that failure, and skip
   * a last statement that is incomplete, so this one drives the client's parser and printers.
   */
  static void run(EmbeddedCluster cluster, Script script, OutputStream out) throws IOException {
    Configuration config = cluster.jobConfig().set(TableConfigOptions.TABLE_DML_SYNC, true);
    try (LocalSession session = new LocalSession(cluster, config, failure -> {});
        Terminal terminal = TerminalUtils.createDumbTerminal(InputStream.nullInputStream(), out)) {
      Iterator<Script.Statement> statements = script.statements().iterator();
      boolean goOn = true;
      while (goOn && statements.hasNext()) {
        Script.Statement first = statements.next();
        try (Printer printer = execute(session, first.text(), statements, terminal)) {
          printer.print(terminal);
          goOn = !printer.isQuitCommand();
        } catch (SqlExecutionException e) {
          throw new ShellException(
              "%s, line %d: %s".formatted(script.name(), first.line(), session.describe(e)));
        } finally {
          terminal.flush();
        }
      }
      if (session.isInStatementSet()) {
        throw new ShellException(script.name() + ": the statement set has no END, so never ran.");
      }
      session.awaitBackgroundJobs(terminal.writer());
    }
  }

  /** A statement set has semicolons inside it, so the parser may ask for more. */
  private static Printer execute(
      LocalSession session, String first, Iterator<Script.Statement> rest, Terminal terminal) {
    SqlMultiLineParser parser =
        new SqlMultiLineParser(
            new SqlCommandParserImpl(), session, CliClient.ExecutionMode.NON_INTERACTIVE_EXECUTION);
    terminal.writer().println("\nFlink SQL> " + headOf(first));
    terminal.flush();
    for (String text = first; ; text += "\n" + rest.next().text()) {
      try {
        parser.parse(text, 0, Parser.ParseContext.ACCEPT_LINE);
        return parser.getPrinter();
      } catch (EOFError e) {
        if (!rest.hasNext()) {
          throw new SqlExecutionException("The file ends inside this statement.");
        }
      } catch (SyntaxError e) {
        // This throws the statement's failure, which the parser kept.
        return parser.getPrinter();
      }
    }
  }

  /** Ends with the first line, or before the first quoted value, which may be a secret. */
  private static String headOf(String statement) {
    String head = statement.replaceFirst("(?s)([^'\n]*(?:'[\\w.-]+' *=)?).*", "$1");
    return head.length() == statement.length() ? head : head.stripTrailing() + " ...";
  }
}
