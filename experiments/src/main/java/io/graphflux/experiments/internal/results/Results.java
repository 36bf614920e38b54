package io.graphflux.experiments.internal.results;

import java.util.List;

/** An experiment's runs, in the order in which they were taken. */
public record Results(String name, List<Run> runs) {
  public Results {
    runs = List.copyOf(runs);
  }
}
