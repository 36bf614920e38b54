package io.graphflux.files.internal.yaml;

import io.graphflux.files.internal.Format;
import io.graphflux.files.internal.ImportJob;
import java.nio.file.Path;

/** GraphFlux's own description of a graph's tables. */
public final class TablesFile implements Format {
  @Override
  public String name() {
    return "a YAML description of tables";
  }

  @Override
  public boolean recognises(Path source) {
    return false;
  }

  @Override
  public void read(Path source, ImportJob job) {
    throw new UnsupportedOperationException();
  }
}
