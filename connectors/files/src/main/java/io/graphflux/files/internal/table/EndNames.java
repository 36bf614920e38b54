package io.graphflux.files.internal.table;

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
}
