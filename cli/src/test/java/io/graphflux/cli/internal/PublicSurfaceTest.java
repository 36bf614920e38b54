package io.graphflux.cli.internal;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.util.List;
import org.junit.jupiter.api.Test;
import picocli.CommandLine.Model.CommandSpec;

class PublicSurfaceTest {
  private static final String PROMISED = "config/public-surface.txt";
  private static final String FOUND = "cli/target/public-surface.txt";

  private static List<String> without(List<String> lines, List<String> others) {
    return lines.stream().filter(line -> !others.contains(line)).toList();
  }

  @Test
  void thePublicSurfaceIsThePromisedOne() throws IOException {
    List<String> promised = Files.readAllLines(Call.CHECKOUT.resolve(PROMISED));
    List<String> found = PublicSurface.lines();
    Files.write(Call.CHECKOUT.resolve(FOUND), found);

    List<String> gone = without(promised, found);
    assertThat(gone)
        .withFailMessage(
            """
            These are gone or changed:
              %s
            What a release has keeps working in every later one, so put them back, and add any new
            form beside them. Edit a line of %s only if no release has it, or if every
            program and script that used it still works.\
            """,
            String.join("\n  ", gone), PROMISED)
        .isEmpty();

    List<String> added = without(found, promised);
    assertThat(added)
        .withFailMessage(
            """
            These are new, and will be promised for good once they are released:
              %s
            If users do not need them, make them package-private or mark them @Internal. Otherwise:
              cp %s %s\
            """,
            String.join("\n  ", added), FOUND, PROMISED)
        .isEmpty();
  }

  @Test
  void eachListedCommandCanBeCalled() {
    assertThat(PublicSurface.commands().map(CommandSpec::name))
        .contains("sample")
        .allSatisfy(name -> assertThat(Call.output(name, "--help")).contains("graphflux " + name));
  }
}
