package io.graphflux.cli.internal;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import org.junit.jupiter.api.Test;

class CommandsPageTest {
  private static final String PAGE = "docs/commands.md";
  private static final String GENERATED = "cli/target/commands.md";

  @Test
  void thePageSaysWhatTheHelpSays() throws IOException {
    String generated = CommandsPage.text();
    Files.writeString(Call.CHECKOUT.resolve(GENERATED), generated);

    assertThat(Call.CHECKOUT.resolve(PAGE))
        .as("%s is generated from the help. To update it, run: cp %s %s", PAGE, GENERATED, PAGE)
        .hasContent(generated);
  }
}
