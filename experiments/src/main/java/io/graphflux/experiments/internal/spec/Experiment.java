package io.graphflux.experiments.internal.spec;

import io.graphflux.internal.Messages;
import java.nio.file.Path;
import java.util.List;

/** An experiment's file: each policy is run on each setup, so many times. */
public record Experiment(
    String name,
    double seconds,
    double warmUpSeconds,
    int repeats,
    List<Setup> setups,
    List<Policy> policies) {
  private static final int VERSION = 1;

  /** Reads a file, and refuses the first thing wrong in it with its line. */
  public static Experiment read(Path file) {
    Yaml root = Yaml.read(file);
    if (root.get("version").whole(VERSION, 1, Integer.MAX_VALUE) != VERSION) {
      throw root.get("version")
          .error("this release reads version " + VERSION + ". Upgrade GraphFlux.");
    }
    root.allowOnly(
        "version",
        "name",
        "seconds",
        "warm_up_seconds",
        "repeats",
        "graph",
        "plan",
        "flow",
        "trainer",
        "workers",
        "events",
        "policies",
        "sweep");
    if (!root.get("version").isPresent()) {
      throw root.error("the version is missing. Start the file with version: " + VERSION + ".");
    }
    List<Setup> setups = Sweep.setups(root);
    List<Policy> policies = Policy.read(root.get("policies"), setups.get(0).events() != null);
    Experiment experiment =
        new Experiment(
            root.get("name").text(String.valueOf(file.getFileName())),
            root.get("seconds").number(3, 0.05, 3600),
            root.get("warm_up_seconds").number(3, 0, 3600),
            root.get("repeats").whole(1, 1, Sweep.MOST_RUNS),
            setups,
            policies);
    if (experiment.runs() > Sweep.MOST_RUNS) {
      throw root.get("policies")
          .error(
              "with the sweep and the repeats that makes "
                  + Messages.count(experiment.runs())
                  + " runs, and the most is "
                  + Messages.count(Sweep.MOST_RUNS)
                  + ".");
    }
    return experiment;
  }

  public long runs() {
    return (long) repeats * setups.size() * policies.size();
  }
}
