package dev.alluvium.shell;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Objects;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Runs each page's SQL blocks as one script, with its paths under {@code /tmp/} moved. */
class DocsTest {
  private static final Pattern SQL_BLOCK =
      Pattern.compile("(?ms)^```sql\n(.*?)^```|alluvium sql <<'(\\w+)'\n(.*?)^\\2$");

  @ParameterizedTest
  @ValueSource(strings = {"README.md", "docs/sql.md"})
  void theSqlRuns(String page, @TempDir Path dir) throws Exception {
    String sql =
        SQL_BLOCK
            .matcher(Files.readString(Path.of("../..", page)))
            .results()
            .map(block -> Objects.requireNonNullElse(block.group(1), block.group(3)))
            .collect(Collectors.joining("\n"));
    assertThat(sql).as("the SQL of " + page).isNotBlank();

    String output = SharedCluster.run(sql.replace("'/tmp/", "'" + dir + "/"));
    assertThat(output).containsPattern("[1-9]\\d* rows?").doesNotContain("Empty set", " 0 row");
  }
}
