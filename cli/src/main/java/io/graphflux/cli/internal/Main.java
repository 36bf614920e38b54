package io.graphflux.cli.internal;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.graphflux.GraphFluxException;
import io.graphflux.internal.Messages;
import io.graphflux.internal.OptionalJars;
import io.graphflux.internal.Setting;
import io.graphflux.internal.Startup;
import java.io.OutputStreamWriter;
import java.io.PrintWriter;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Function;
import org.slf4j.LoggerFactory;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.ParseResult;
import picocli.CommandLine.UnmatchedArgumentException;

/** The command's entry point, which turns every failure into one line and an exit status. */
@Command(
    name = "graphflux",
    mixinStandardHelpOptions = true,
    scope = CommandLine.ScopeType.INHERIT,
    versionProvider = Main.Version.class,
    sortOptions = false,
    description = "A reactive streaming data loader for graph neural networks.")
public final class Main {
  static final int FAILURE = 1;
  static final int WRONG_CALL = 2;
  static final String OUT_OF_MEMORY =
      "Java ran out of memory. Give it more, as in GRAPHFLUX_JAVA_OPTS=-Xmx16g.";

  private static final Set<String> NEED_PYTORCH = Set.of("demo", "train", "predict");

  private Main() {}

  public static void main(String[] arguments) {
    Startup.turnOffUsageReport();
    System.getProperties().putIfAbsent("ai.djl.offline", "true");
    System.getProperties().putIfAbsent("org.slf4j.simpleLogger.defaultLogLevel", "error");
    System.getProperties().putIfAbsent("org.slf4j.simpleLogger.log.io.graphflux", "warn");
    System.getProperties().putIfAbsent("org.slf4j.simpleLogger.log.io.graphflux.gpu", "info");
    System.getProperties()
        .putIfAbsent(
            "org.slf4j.simpleLogger.log.io.graphflux.transport.internal.server.StoreWatch", "info");
    System.getProperties().putIfAbsent("org.slf4j.simpleLogger.showThreadName", "false");
    System.getProperties().putIfAbsent("org.slf4j.simpleLogger.showLogName", "false");
    // The host is not one of picocli's commands, which take longer to set up than it does to start.
    boolean isHost = List.of(arguments).equals(List.of(Host.COMMAND));
    System.exit(isHost ? Host.run(Console.ofProcess()) : run(Console.ofProcess(), arguments));
  }

  static int run(Console console, String... arguments) {
    Setting.spellAsFlags();
    CommandLine command =
        withCommands(console, arguments.length == 0 ? "" : arguments[0])
            .setCaseInsensitiveEnumValuesAllowed(true)
            // A key may start with @.
            .setExpandAtFiles(false)
            .setOut(new PrintWriter(new OutputStreamWriter(console.out(), UTF_8), true))
            .setExecutionStrategy(parsed -> execute(console, parsed))
            .setParameterExceptionHandler((failure, given) -> wrongCall(console, failure))
            .setExecutionExceptionHandler((failure, line, parsed) -> failed(console, failure));
    try {
      return command.execute(arguments);
    } catch (OutOfMemoryError e) {
      console.error(OUT_OF_MEMORY);
      return FAILURE;
    }
  }

  /** A missing engine is reported before the command opens or writes anything. */
  private static int execute(Console console, ParseResult parsed) {
    ParseResult called = parsed.subcommand();
    if (called != null
        && NEED_PYTORCH.contains(called.commandSpec().name())
        && !called.isUsageHelpRequested()
        && !called.isVersionHelpRequested()) {
      try {
        OptionalJars.PYTORCH.require();
      } catch (GraphFluxException e) {
        return failed(console, e);
      }
    }
    return new CommandLine.RunLast().execute(parsed);
  }

  /** Sets up only the wanted command if there is one, since all take longer than a first batch. */
  private static CommandLine withCommands(Console console, String wanted) {
    Map<String, Function<Console, Object>> all = new LinkedHashMap<>();
    all.put("demo", DemoCommand::new);
    all.put("import", ImportCommand::new);
    all.put("export", ExportCommand::new);
    all.put("info", InfoCommand::new);
    all.put("split", SplitCommand::new);
    all.put("sample", SampleCommand::new);
    all.put("serve", ServeCommand::new);
    all.put("feed", FeedCommand::new);
    all.put("replay", ReplayCommand::new);
    all.put("alter", AlterCommand::new);
    all.put("erase", EraseCommand::new);
    all.put("backup", BackupCommand::new);
    all.put("train", TrainCommand::new);
    all.put("predict", PredictCommand::new);
    all.put("bench", BenchCommand::new);
    all.put("tune", TuneCommand::new);
    all.put("experiment", ExperimentCommand::new);
    CommandLine line = new CommandLine(new Main());
    if (all.containsKey(wanted)) {
      return line.addSubcommand(all.get(wanted).apply(console));
    }
    all.values().forEach(command -> line.addSubcommand(command.apply(console)));
    return line.addSubcommand(new CompletionCommand(console))
        .addSubcommand(new CommandLine.HelpCommand());
  }

  private static int wrongCall(Console console, ParameterException failure) {
    CommandLine command = failure.getCommandLine();
    String cause = Messages.clause(failure);
    List<String> near =
        failure instanceof UnmatchedArgumentException unmatched
            ? unmatched.getSuggestions()
            : List.of();
    String hint = near.isEmpty() ? "" : " Did you mean " + near.get(0) + "?";
    if (command.getParent() == null && near.isEmpty()) {
      hint = " The commands are " + String.join(", ", command.getSubcommands().keySet()) + ".";
    }
    console.error(
        cause + "." + hint + " See " + command.getCommandSpec().qualifiedName() + " --help.");
    return WRONG_CALL;
  }

  private static int failed(Console console, Exception failure) {
    if (failure instanceof Console.ReaderLeft) {
      return 0;
    }
    LoggerFactory.getLogger(Main.class).debug("The command failed", failure);
    console.error(Messages.reason(failure));
    return failure instanceof IllegalArgumentException ? WRONG_CALL : FAILURE;
  }

  /** The version in the jar's manifest. */
  static final class Version implements CommandLine.IVersionProvider {
    @Override
    public String[] getVersion() {
      return new String[] {
        "graphflux "
            + Objects.requireNonNullElse(
                Main.class.getPackage().getImplementationVersion(), "(not packaged)")
      };
    }
  }
}
