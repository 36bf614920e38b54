package io.graphflux.files.internal;

import io.graphflux.internal.Threads;
import io.graphflux.store.internal.PartialFiles;
import java.nio.file.Path;
import org.apache.commons.io.FileUtils;

/**
 * A hidden path beside a target, where a file or folder is written before it is renamed to the
 * target. Leftovers are removed on close, at JVM shutdown, or after a kill by the next run.
 */
public final class Staging implements AutoCloseable {
  private final Path path;
  private final Thread cleanUp;

  public Staging(Path target) {
    Path partial = PartialFiles.beside(target);
    path = partial;
    cleanUp = new Thread(() -> FileUtils.deleteQuietly(partial.toFile()));
    Runtime.getRuntime().addShutdownHook(cleanUp);
  }

  public Path path() {
    return path;
  }

  @Override
  public void close() {
    FileUtils.deleteQuietly(path.toFile());
    Threads.removeShutdownHook(cleanUp);
  }
}
