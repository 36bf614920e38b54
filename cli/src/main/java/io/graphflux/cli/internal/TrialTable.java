package io.graphflux.cli.internal;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.graphflux.GraphFluxException;
import io.graphflux.internal.Json;
import io.graphflux.internal.Messages;
import io.graphflux.tune.SearchSpace;
import io.graphflux.tune.Variable;
import io.graphflux.tune.internal.Trial;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Shows a search's trials: a row as each ends, or at the end one JSON object. */
final class TrialTable {
  private final Console console;
  private final SearchSpace space;
  private final boolean asJson;
  private final List<Trial> trials = new ArrayList<>();

  TrialTable(Console console, SearchSpace space, boolean asJson) {
    this.console = console;
    this.space = space;
    this.asJson = asJson;
  }

  void add(Trial trial) {
    if (trials.isEmpty()) {
      show(
          row(
                  "trial",
                  space.variables().stream().map(variable -> variable.name().replace('_', ' ')))
              + cells(Stream.of("batches/s", "seeds/s", "waited", "peak")));
    }
    trials.add(trial);
    show(row(Integer.toString(trials.size()), trial));
  }

  void noteUntried(Variable listed) {
    for (Object value : listed.values().orElseThrow()) {
      if (trials.stream().noneMatch(trial -> value.equals(trial.point().get(listed.name())))) {
        console.notice(
            "Time ran out before "
                + listed.name()
                + " "
                + cell(listed.name(), value)
                + " was tried. Raise --seconds.");
      }
    }
  }

  GraphFluxException allFailed() {
    return new GraphFluxException(
        "No settings worked, so none were written. "
            + trials.stream()
                .map(Trial::failure)
                .filter(Objects::nonNull)
                .findFirst()
                .orElseThrow());
  }

  void finish(Trial best, Optional<Trial> defaults, Path file) {
    if (asJson) {
      ObjectNode result = Json.newObject().put("file", file.toString());
      result.set("best", toJson(best));
      result.putArray("trials").addAll(trials.stream().map(TrialTable::toJson).toList());
      console.result(result.toString());
      return;
    }
    show(row("best", best));
    if (best.point().equals(space.defaults())) {
      show("No trial clearly beat the default settings.");
    } else {
      defaults.ifPresent(
          usual ->
              show(
                  String.format(
                      Locale.ROOT,
                      "That is %.2f times the seeds a second of the default settings.",
                      best.seedsPerSecond() / usual.seedsPerSecond())));
    }
    show("Wrote " + file + ". Load it with --settings.");
  }

  private void show(String line) {
    if (asJson) {
      console.notice(line);
    } else {
      console.result(Messages.printable(line));
    }
  }

  private static String row(String label, Trial trial) {
    String settings =
        row(
            label,
            trial.point().entrySet().stream().map(entry -> cell(entry.getKey(), entry.getValue())));
    if (trial.failure() != null) {
      return settings + "  failed: " + trial.failure();
    }
    return settings
        + cells(
            Stream.of(
                String.format(Locale.ROOT, "%,.1f", trial.batchesPerSecond()),
                Messages.count(Math.round(trial.seedsPerSecond())),
                Math.round(100 * trial.waitShare()) + "%",
                Messages.bytes(trial.peakBytes())));
  }

  private static String row(String label, Stream<String> cells) {
    return String.format(Locale.ROOT, "%-5s", label) + cells(cells);
  }

  private static String cells(Stream<String> cells) {
    return cells
        .map(cell -> String.format(Locale.ROOT, " %11s", cell))
        .collect(Collectors.joining());
  }

  private static String cell(String name, Object value) {
    if (value instanceof List<?> hops) {
      return hops.stream().map(String::valueOf).collect(Collectors.joining(","));
    }
    if (name.equals("memory")) {
      return Messages.bytes((Long) value);
    }
    return name.equals("window") && value.equals(Trial.SELF_TUNING)
        ? "self-tuning"
        : value.toString();
  }

  private static ObjectNode toJson(Trial trial) {
    ObjectNode json = Json.newObject();
    json.set("settings", Json.parse(trial.settings().toString().getBytes(UTF_8)).node());
    return trial.failure() != null
        ? json.put("failure", trial.failure())
        : json.put("batches_per_s", trial.batchesPerSecond())
            .put("seeds_per_s", trial.seedsPerSecond())
            .put("loader_wait_share", trial.waitShare())
            .put("peak_batch_bytes", trial.peakBytes());
  }
}
