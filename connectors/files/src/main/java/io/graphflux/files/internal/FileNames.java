package io.graphflux.files.internal;

import java.util.HashSet;
import java.util.Locale;
import java.util.Set;

/** Names a folder's files so that any file system takes them, and tells them apart. */
public final class FileNames {
  private final int longest;
  private final Set<String> taken = new HashSet<>();

  /** Titles are cut after so many characters. */
  public FileNames(int longest) {
    this.longest = longest;
  }

  /** A name with no extension, which differs from all earlier ones in more than case. */
  public String claim(String title) {
    String safe = title.replaceAll("[^A-Za-z0-9_-]", "_");
    return ColumnNames.firstFree(
        safe.substring(0, Math.min(safe.length(), longest)),
        name -> taken.add(name.toLowerCase(Locale.ROOT)));
  }
}
