package io.graphflux.cli.internal;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.graphflux.internal.Messages;
import io.graphflux.internal.Setting;
import io.graphflux.internal.Startup;
import java.io.OutputStreamWriter;
import java.io.PrintWriter;
import java.util.List;
import java.util.Objects;
import org.slf4j.LoggerFactory;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.ParameterException;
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
        new CommandLine(new Main())
            .addSubcommand(new DemoCommand(console))
            .addSubcommand(new ImportCommand(console))
            .addSubcommand(new ExportCommand(console))
            .addSubcommand(new InfoCommand(console))
            .addSubcommand(new SplitCommand(console))
            .addSubcommand(new SampleCommand(console))
            .addSubcommand(new ServeCommand(console))
            .addSubcommand(new FeedCommand(console))
            .addSubcommand(new ReplayCommand(console))
            .addSubcommand(new AlterCommand(console))
            .addSubcommand(new EraseCommand(console))
            .addSubcommand(new BackupCommand(console))
            .addSubcommand(new TrainCommand(console))
            .addSubcommand(new PredictCommand(console))
            .addSubcommand(new BenchCommand(console))
            .addSubcommand(new TuneCommand(console))
            .addSubcommand(new ExperimentCommand(console))
            .addSubcommand(new CompletionCommand(console))
            .addSubcommand(new CommandLine.HelpCommand())
            .setCaseInsensitiveEnumValuesAllowed(true)
            // A key may start with @.
            .setExpandAtFiles(false)
            .setOut(new PrintWriter(new OutputStreamWriter(console.out(), UTF_8), true))
            .setParameterExceptionHandler((failure, given) -> wrongCall(console, failure))
            .setExecutionExceptionHandler((failure, line, parsed) -> failed(console, failure));
    try {
      return command.execute(arguments);
    } catch (OutOfMemoryError e) {
      console.error(OUT_OF_MEMORY);
      return FAILURE;
    }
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
