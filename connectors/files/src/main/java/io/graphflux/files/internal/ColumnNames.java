package io.graphflux.files.internal;

import io.graphflux.graph.internal.Names;
import io.graphflux.internal.Messages;
import java.util.Collection;
import java.util.HashSet;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Predicate;

/** Gives users' columns names that are free in a graph and in its batches. */
public final class ColumnNames {
  private final Set<String> taken;
  private final Object place;
  private final Consumer<String> notices;

  /**
   * @param taken the names that the import itself gives
   * @param place the file or table, for notices
   */
  public ColumnNames(Collection<String> taken, Object place, Consumer<String> notices) {
    this.taken = new HashSet<>(taken);
    this.place = place;
    this.notices = notices;
  }

  public String claim(String wanted) {
    String name = firstFree(wanted, each -> !Names.isBatchField(each) && taken.add(each));
    if (!name.equals(wanted)) {
      notices.accept(
          place
              + ": the name "
              + Messages.quote(wanted)
              + " is taken, so that column is called "
              + Messages.quote(name)
              + ".");
    }
    return name;
  }

  /** The first of {@code NAME}, {@code NAME_2}, {@code NAME_3} and so on that is accepted. */
  public static String firstFree(String wanted, Predicate<String> accepts) {
    String name = wanted;
    for (int copy = 2; !accepts.test(name); copy++) {
      name = wanted + "_" + copy;
    }
    return name;
  }
}
