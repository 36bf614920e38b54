package io.graphflux.cli.internal;

import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import picocli.AutoComplete;
import picocli.CommandLine.Command;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Spec;

@Command(
    name = "completion",
    description = {
      "Print the script that completes commands and flags in bash and zsh.",
      "Load it with: source <(graphflux completion)"
    })
final class CompletionCommand implements Runnable {
  private static final Pattern VALUES = Pattern.compile("_option_args=\\(.*?\\)");

  private final Console console;

  @Spec CommandSpec spec;

  CompletionCommand(Console console) {
    this.console = console;
  }

  @Override
  public void run() {
    String script = AutoComplete.bash(spec.root().name(), spec.root().commandLine());
    // Picocli offers an enum's constants in capitals, which is not how anyone types them.
    console.result(
        VALUES
            .matcher(script)
            .replaceAll(
                values -> Matcher.quoteReplacement(values.group().toLowerCase(Locale.ROOT))));
  }
}
