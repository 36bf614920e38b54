package io.graphflux.cli.internal;

import static java.util.stream.Collectors.joining;

import java.lang.reflect.Field;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.stream.Stream;
import picocli.CommandLine.Model.ArgSpec;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Model.OptionSpec;
import picocli.CommandLine.Model.PositionalParamSpec;

/** Generates docs/commands.md from the commands' help. */
final class CommandsPage {
  private static final String INTRODUCTION =
      """
      # Commands and flags

      This page is generated from `graphflux COMMAND --help`. Results go to standard output, and
      progress and notices to standard error. The exit status is 0 for success, 1 for a failure, and
      2 for a wrong call.
      """;

  private static final List<Section> SHARED =
      List.of(
          new Section(
              "Plan flags",
              PlanOptions.SeedOptions.class,
              LinkOptions.class,
              SamplerOptions.class,
              NeighborhoodOptions.class,
              PlanOptions.BatchOptions.class),
          new Section("Loader flags", SourceOptions.class, SamplerJars.class),
          new Section("Resource flags", FlowOptions.class),
          new Section(
              "Client flags", WorkerOptions.class, TokenOptions.class, RowCacheOption.class),
          new Section("Server flags", ListenOptions.class),
          new Section("Device flags", DeviceOptions.class, GpuFlowOptions.class),
          new Section("Text flags", TextOptions.class));

  /** Flags that several commands share, by the classes that declare them. */
  private record Section(String title, List<Class<?>> owners) {
    Section(String title, Class<?>... owners) {
      this(title, List.of(owners));
    }

    boolean has(ArgSpec argument) {
      return owners.contains(fieldOf(argument).getDeclaringClass());
    }

    List<ArgSpec> flagsIn(List<CommandSpec> commands) {
      return commands.stream()
          .map(command -> command.args().stream().filter(this::has).toList())
          .max(Comparator.comparingInt(List::size))
          .orElseThrow();
    }
  }

  private CommandsPage() {}

  static String text() {
    String overview = Call.output("--help");
    List<CommandSpec> commands =
        PublicSurface.commands()
            .sorted(Comparator.comparing(each -> overview.indexOf("\n  " + each.name() + " ")))
            .toList();
    return INTRODUCTION
        + commands.stream().map(command -> describe(command, commands)).collect(joining())
        + SHARED.stream().map(section -> describe(section, commands)).collect(joining());
  }

  private static String describe(CommandSpec command, List<CommandSpec> all) {
    String shared =
        SHARED.stream()
            .filter(section -> command.args().stream().anyMatch(section::has))
            .map(section -> link(section, command, all))
            .collect(joining(", "));
    return block("## " + command.name())
        + block(usage(command))
        + block(prose(command.usageMessage().description()))
        + block(
            command.args().stream()
                .filter(argument -> SHARED.stream().noneMatch(section -> section.has(argument)))
                .filter(argument -> !prose(argument.description()).matches("The store to \\w+\\."))
                .sorted(Comparator.comparing(ArgSpec::isOption))
                .map(CommandsPage::line)
                .collect(joining("\n")))
        + block(prose(command.usageMessage().footer()))
        + block(shared.isEmpty() ? "" : "Shared flags: " + shared + ".");
  }

  private static String describe(Section section, List<CommandSpec> all) {
    return block("## " + section.title)
        + section.owners.stream()
            .flatMap(
                owner ->
                    section.flagsIn(all).stream()
                        .filter(flag -> fieldOf(flag).getDeclaringClass() == owner))
            .sorted(Comparator.comparing(ArgSpec::isOption))
            .map(CommandsPage::line)
            .collect(joining("\n", "\n", "\n"));
  }

  /** Of a section that a command takes only in part, it names the smaller part. */
  private static String link(Section section, CommandSpec command, List<CommandSpec> all) {
    String title = section.title.toLowerCase(Locale.ROOT);
    String link = "[" + title.replace(" flags", "") + "](#" + title.replace(' ', '-') + ")";
    List<ArgSpec> taken = command.args().stream().filter(section::has).toList();
    List<ArgSpec> others =
        section.flagsIn(all).stream()
            .filter(flag -> taken.stream().noneMatch(own -> fieldOf(own).equals(fieldOf(flag))))
            .toList();
    if (others.isEmpty()) {
      return link;
    }
    return taken.size() <= others.size()
        ? link + " (only " + names(taken) + ")"
        : link + " (except " + names(others) + ")";
  }

  private static String usage(CommandSpec command) {
    String[] custom = command.usageMessage().customSynopsis();
    Stream<String> forms =
        custom.length > 0
            ? Arrays.stream(custom)
            : Stream.of(
                "graphflux "
                    + command.name()
                    + command.positionalParameters().stream()
                        .map(each -> each.arity().min() == 0 ? "[" + name(each) + "]" : name(each))
                        .collect(joining(" ", " ", "")));
    return forms
        .map(form -> "`" + form.replace(" [OPTIONS]", "").strip() + "`")
        .collect(joining(" or "));
  }

  private static String line(ArgSpec argument) {
    String value =
        argument instanceof PositionalParamSpec || argument.arity().max() == 0
            ? ""
            : " " + argument.paramLabel() + (argument.splitRegex().isEmpty() ? "" : ",...");
    return "- `"
        + name(argument)
        + value
        + (argument.isOption() && argument.required() ? "` (required): " : "`: ")
        + prose(argument.description());
  }

  private static String names(List<ArgSpec> flags) {
    return flags.stream().map(flag -> "`" + name(flag) + "`").collect(joining(", "));
  }

  private static String name(ArgSpec argument) {
    return argument instanceof OptionSpec flag
        ? String.join("`, `", flag.names())
        : argument.paramLabel();
  }

  private static String prose(String[] help) {
    return String.join(" ", help)
        .replace("%n", "")
        .replace("%%", "%")
        .replaceAll("--[a-z0-9-]+|source <\\(.*\\)", "`$0`");
  }

  private static String block(String text) {
    return text.isEmpty() ? "" : "\n" + text + "\n";
  }

  private static Field fieldOf(ArgSpec argument) {
    return (Field) argument.userObject();
  }
}
