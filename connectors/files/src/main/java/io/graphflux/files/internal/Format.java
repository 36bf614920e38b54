package io.graphflux.files.internal;

import io.graphflux.GraphFluxException;
import java.nio.file.Path;

/** A known file format, which can be imported with no description from the user. */
public interface Format {
  /** What it is called in messages. */
  String name();

  /**
   * Whether an existing file or folder is in this format, by names or first bytes. It never throws.
   */
  boolean recognises(Path source);

  /** Fills the job's builder. Bad input is a {@link GraphFluxException} that names its file. */
  void read(Path source, ImportJob job);
}
