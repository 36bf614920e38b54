package io.graphflux.experiments.internal.spec;

import io.graphflux.feed.Lag;
import io.graphflux.stream.Flow;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** One backpressure policy to compare: a window, ordering and lag. A window of 0 tunes itself. */
public record Policy(String name, int window, boolean unordered, Lag lag) {
  static List<Policy> read(Yaml entries, boolean hasEvents) {
    Map<String, Policy> policies = new LinkedHashMap<>();
    for (Yaml entry : entries.list()) {
      entry.allowOnly("window", "unordered", "lag");
      boolean unordered = entry.get("unordered").bool();
      if (unordered && hasEvents) {
        throw entry.get("unordered").error("batches of events always come in order. Leave it out.");
      }
      if (entry.get("lag").isPresent() && !hasEvents) {
        throw entry.get("lag").error("only events can lag. Add events, or leave it out.");
      }
      String lag = entry.get("lag").text("every");
      String suffix = (unordered ? ", unordered" : "") + (lag.equals("every") ? "" : ", " + lag);
      for (int window : windows(entry.get("window"))) {
        String name = (window == 0 ? "self-tuning" : "window " + window) + suffix;
        if (policies.put(
                name, new Policy(name, window, unordered, entry.get("lag").check(() -> lag(lag))))
            != null) {
          throw entry.error(name + " is listed twice. Keep one.");
        }
      }
    }
    if (policies.isEmpty()) {
      throw entries.error("list at least one policy, such as {window: self-tuning}.");
    }
    return List.copyOf(policies.values());
  }

  private static List<Integer> windows(Yaml window) {
    if (!window.isPresent()) {
      return List.of(0);
    }
    List<Yaml> sizes = window.isMap() ? Sweep.values("window", window) : window.list();
    if (sizes.isEmpty()) {
      throw window.error("the list is empty. Give a size, or self-tuning.");
    }
    return sizes.stream()
        .map(size -> size.text("").equals("self-tuning") ? 0 : fixed(size))
        .toList();
  }

  private static int fixed(Yaml size) {
    if (size.plain() instanceof String) {
      throw size.error("it must be a number of batches, or self-tuning.");
    }
    return size.whole(1, 1024);
  }

  private static Lag lag(String text) {
    if (text.matches("thin [0-9]{1,9}")) {
      return Lag.thin(Integer.parseInt(text.substring("thin ".length())));
    }
    if (text.matches("keep [0-9]*\\.?[0-9]+")) {
      return Lag.keep(Double.parseDouble(text.substring("keep ".length())));
    }
    return switch (text) {
      case "every" -> Lag.every();
      case "latest" -> Lag.latest();
      default ->
          throw new IllegalArgumentException(
              "it must be every, latest, thin BATCHES or keep CHANCE.");
    };
  }

  public Flow applyTo(Flow flow) {
    return (window == 0 ? flow : flow.window(window)).ordered(!unordered);
  }
}
