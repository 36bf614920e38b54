package io.graphflux.cli.internal;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class CompletionCommandTest {
  private static final String PRESS_TAB =
      """
      source "$1"
      COMP_LINE=$2
      read -ra COMP_WORDS <<<"$2"
      COMP_CWORD=$((${#COMP_WORDS[@]} - 1))
      _complete_graphflux
      echo "${COMPREPLY[@]}"
      """;

  @ParameterizedTest
  @CsvSource({
    "graphflux dem, demo",
    "graphflux sample cora --fano, --fanout",
    "graphflux sample cora --format dig, digest"
  })
  void bashCompletesCommandsFlagsAndValues(String typed, String completed, @TempDir Path folder)
      throws Exception {
    Path script = Files.writeString(folder.resolve("completion"), Call.output("completion"));
    ProcessBuilder bash =
        new ProcessBuilder("bash", "-c", PRESS_TAB, "bash", script.toString(), typed);
    assertThat(Call.run(bash).out().strip()).isEqualTo(completed);
  }
}
