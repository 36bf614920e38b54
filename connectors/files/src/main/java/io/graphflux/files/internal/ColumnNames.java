package io.graphflux.files.internal;

import io.graphflux.graph.internal.Names;
import io.graphflux.internal.Messages;
import java.nio.file.Path;
import java.util.Collection;
import java.util.HashSet;
import java.util.Set;
import java.util.function.Consumer;

/** Gives users' columns names that are free in a graph and in its batches. */
public final class ColumnNames {
  private final Set<String> taken;
  private final Path file;
  private final Consumer<String> notices;

  /** {@code taken} are the names that the import itself gives. */
  public ColumnNames(Collection<String> taken, Path file, Consumer<String> notices) {
    this.taken = new HashSet<>(taken);
    this.file = file;
    this.notices = notices;
  }

  public String claim(String wanted) {
    String name = wanted;
    for (int copy = 2; Names.isBatchField(name) || !taken.add(name); copy++) {
      name = wanted + "_" + copy;
    }
    if (!name.equals(wanted)) {
      notices.accept(
          file
              + ": the name "
              + Messages.quote(wanted)
              + " is taken, so that column is called "
              + Messages.quote(name)
              + ".");
    }
    return name;
  }
}
