package io.graphflux.cli.internal;

import io.graphflux.batch.Position;
import io.graphflux.internal.Messages;
import io.graphflux.sample.Plan;
import io.graphflux.sample.internal.plan.PlanKey;
import io.graphflux.stream.Flow;
import io.graphflux.stream.Loader;
import io.graphflux.stream.SampleSource;
import io.graphflux.tune.Choice;
import io.graphflux.tune.Fixed;
import io.graphflux.tune.SearchSpace;
import io.graphflux.tune.Settings;
import io.graphflux.tune.Variable;
import io.graphflux.tune.internal.LoaderTrials;
import io.graphflux.tune.internal.Search;
import io.graphflux.tune.internal.Trial;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.Function;
import java.util.stream.Stream;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
    name = "tune",
    description =
        "Search for the fastest threads, window and memory limit, and write them for --settings.",
    footer = {
      "%nIt tries --memory, a quarter of it and a sixteenth. It tries from 1 thread to one per"
          + " core, unless --threads or --workers is given. It compares the automatic window with"
          + " --window, or else with 1, 2, 4 and so on to 64.",
      "%n--json prints file, best and trials. A trial has settings, and either failure or"
          + " batches_per_s, seeds_per_s, loader_wait_share and peak_batch_bytes."
    })
final class TuneCommand implements Runnable {
  private static final double MOST_SECONDS = 86_400;
  private static final List<Long> WINDOWS =
      List.of(Trial.SELF_TUNING, 1L, 2L, 4L, 8L, 16L, 32L, 64L);

  private final Console console;

  @Mixin SourceOptions from = new SourceOptions();
  @Mixin PlanOptions planOptions = new PlanOptions();

  @Option(
      names = "--out",
      paramLabel = "FILE",
      description =
          "The file to write (default: settings.json). Only a settings file is overwritten.")
  Path out = Path.of("settings.json");

  @Option(
      names = "--seconds",
      paramLabel = "N",
      description = "The time limit, from when the source is open (default: 30).")
  double seconds = 30;

  @Option(
      names = "--step-ms",
      paramLabel = "N",
      description =
          "Your trainer's milliseconds per batch of any size, simulated by sleeping "
              + "(default: 0).")
  double stepMillis;

  @Option(
      names = "--try-batch-size",
      split = ",",
      paramLabel = "N",
      description = "Batch sizes to try too.")
  List<Integer> batchSizes = new ArrayList<>();

  @Option(
      names = "--try-fanout",
      paramLabel = "N,N",
      description = "A fanout to try too. Repeatable. Accuracy is not measured.")
  List<String> fanouts = new ArrayList<>();

  @Mixin JsonOption output = new JsonOption();

  TuneCommand(Console console) {
    this.console = console;
  }

  @Override
  public void run() {
    checkFlags();
    Plan given = planOptions.plan(console, Plan.nodes());
    List<Variable> listed = listed(given);
    List<Variable> variables = new ArrayList<>(flowVariables(from.flow()));
    variables.addAll(listed);
    SearchSpace space = new SearchSpace(variables);
    Flow flow = from.flowOfAnyWindow();
    Function<Loader, Position> start = from.start();
    from.use(
        source -> {
          Plan plan = PlanOptions.forGraph(given, source.info());
          if (fanouts.isEmpty()) {
            checkPlan(source, plan, flow, start);
          } else {
            console.notice(
                "A smaller fanout is faster, and may cost accuracy, which tune does not measure.");
          }
          TrialTable table = new TrialTable(console, space, output.json);
          Search search =
              new Search(
                  space,
                  listed.stream().map(Variable::name).toList(),
                  new LoaderTrials(
                      source, plan, flow, start, Duration.ofNanos((long) (stepMillis * 1e6))),
                  System::nanoTime,
                  table::add);
          Trial best = search.run(Seconds.of(seconds)).orElseThrow(table::allFailed);
          listed.forEach(table::noteUntried);
          best.settings().write(out);
          table.finish(best, search.defaults(), out);
        });
  }

  /** A plan that fits no trial, or a --from past its end, is one error, and not one for each. */
  @SuppressWarnings("ReturnValueIgnored")
  private void checkPlan(
      SampleSource source, Plan plan, Flow flow, Function<Loader, Position> start) {
    try (Loader loader = Loader.of(source, plan, flow)) {
      loader.notices().forEach(console::notice);
      start.apply(loader);
    }
  }

  private void checkFlags() {
    if (!(seconds > 0 && seconds <= MOST_SECONDS)) {
      throw new IllegalArgumentException("--seconds must be above 0, and at most 86400.");
    }
    if (!(stepMillis >= 0 && stepMillis <= seconds * 100)) {
      throw new IllegalArgumentException(
          "--step-ms must be from 0 to a tenth of the time limit (--seconds).");
    }
    if (from.flowOptions.settingsFile != null) {
      throw new IllegalArgumentException(
          "tune reads no --settings. Name the file to write with --out.");
    }
    Path folder = out.toAbsolutePath().getParent();
    if (folder == null || !Files.isDirectory(folder) || !Files.isWritable(folder)) {
      throw new IllegalArgumentException(
          "--out " + out + " is not in a folder that can be written.");
    }
    if (Files.exists(out) && !holdsSettings(out)) {
      throw new IllegalArgumentException(
          out + " exists, and is not a settings file. Name another with --out.");
    }
  }

  private static boolean holdsSettings(Path file) {
    try {
      // Every file that tune writes has a budget, unlike a plan that happens to read as settings.
      return Files.isRegularFile(file)
          && (Files.size(file) == 0 || Settings.read(file).toString().contains("\"memory\""));
    } catch (IllegalArgumentException | IOException e) {
      return false;
    }
  }

  private List<Variable> flowVariables(Flow flow) {
    List<Variable> variables = new ArrayList<>();
    if (from.flowOptions.threads != null) {
      variables.add(new Fixed("threads", flow.threads()));
    } else if (from.store != null) {
      int cores = flow.threads();
      variables.add(
          new Choice(
              "threads",
              Stream.of(cores, cores - 1, cores * 3 / 4, cores / 2, cores / 4, 1)
                  .filter(count -> count > 0)
                  .distinct()
                  .toList()));
    }
    variables.add(
        new Choice(
            "window",
            from.window == null ? WINDOWS : List.of(Trial.SELF_TUNING, from.window.longValue())));
    long cap = flow.memory();
    variables.add(
        new Choice(
            "memory", Stream.of(cap, cap / 4, cap / 16).filter(bytes -> bytes > 0).toList()));
    return variables;
  }

  /** The variables that change the batches. Each starts at the plan's value, if that is listed. */
  private List<Variable> listed(Plan plan) {
    List<Variable> variables = new ArrayList<>();
    if (!batchSizes.isEmpty()) {
      variables.add(choice("--try-batch-size", plan, PlanKey.BATCH_SIZE, "batch_size", batchSizes));
    }
    if (!fanouts.isEmpty()) {
      variables.add(
          choice(
              "--try-fanout",
              plan,
              PlanKey.FANOUT,
              "fanout",
              fanouts.stream().map(TuneCommand::hops).toList()));
    }
    return variables;
  }

  private static Choice choice(
      String flag, Plan plan, PlanKey<?> key, String name, List<?> values) {
    try {
      List<?> own = values.stream().filter(value -> plan.with(key, value).equals(plan)).toList();
      return new Choice(name, values, (own.isEmpty() ? values : own).get(0));
    } catch (IllegalArgumentException e) {
      throw new IllegalArgumentException(flag + ": " + e.getMessage(), e);
    }
  }

  private static List<Integer> hops(String fanout) {
    try {
      return Arrays.stream(fanout.split(",", -1)).map(Integer::valueOf).toList();
    } catch (NumberFormatException e) {
      throw new IllegalArgumentException(
          "--try-fanout is a whole number for each hop, as in 15,10, unlike "
              + Messages.quote(fanout)
              + ".",
          e);
    }
  }
}
