package io.graphflux.graph.internal;

import io.graphflux.internal.Messages;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Finds a split by its name in any letter case. An exact match comes first. */
public final class SplitNames {
  private SplitNames() {}

  /** The stored spelling of a name, if one fits. */
  public static Optional<String> find(Collection<String> stored, String name) {
    if (stored.contains(name)) {
      return Optional.of(name);
    }
    List<String> alike = stored.stream().filter(name::equalsIgnoreCase).distinct().toList();
    return alike.size() == 1 ? Optional.of(alike.get(0)) : Optional.empty();
  }

  /** Whether a name stands for all rows, and not for a split. */
  public static boolean meansAll(Collection<String> stored, String name) {
    return name.equalsIgnoreCase(Names.ALL) && !stored.contains(name);
  }

  /** Others' {@code valid} and {@code validation} are our {@code val}. */
  public static String ours(String given) {
    return given.equals("valid") || given.equals("validation") ? Names.VAL : given;
  }

  /** The split, or an error that lists those there are. */
  public static <T> T named(Map<String, T> splits, String name) {
    return Messages.named(splits, find(splits.keySet(), name).orElse(name), "split");
  }
}
