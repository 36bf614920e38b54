package io.graphflux.files.internal.cell;

import java.util.List;
import java.util.regex.Pattern;

/** The usual names of an edge table's two ends, in any case. */
public final class EndNames {
  private static final String SUFFIX = "([ _-]?node)?([ _-]?id)?";
  private static final Pattern SOURCE = Pattern.compile("(?i)(src|source|from)" + SUFFIX);
  private static final Pattern DESTINATION =
      Pattern.compile("(?i)(dst|dest|destination|target|to)" + SUFFIX);

  private EndNames() {}

  public static boolean isSource(String name) {
    return SOURCE.matcher(name).matches();
  }

  public static boolean isDestination(String name) {
    return DESTINATION.matcher(name).matches();
  }

  public static boolean namesBoth(List<String> names) {
    return names.stream().anyMatch(EndNames::isSource)
        && names.stream().anyMatch(EndNames::isDestination);
  }

  /**
   * Whether a header says that the ends are not these columns, which were taken by position. An end
   * that the user named is -1.
   */
  public static boolean contradict(List<String> names, int source, int destination) {
    if (!namesBoth(names)) {
      return false;
    }
    if (source >= 0 && destination >= 0) {
      return !isSource(names.get(source)) || !isDestination(names.get(destination));
    }
    // Whoever names one end may mean to turn the edges round.
    int other = Math.max(source, destination);
    return other >= 0 && !isSource(names.get(other)) && !isDestination(names.get(other));
  }
}
