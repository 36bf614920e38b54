package io.graphflux.files.internal;

import io.graphflux.internal.Threads;
import io.graphflux.store.internal.PartialFiles;
import java.nio.file.Path;
import org.apache.commons.io.FileUtils;

/**
 * A hidden place beside a target, in which a file or folder is written before it takes the target's
 * name. What is left there is removed on close, when the JVM shuts down, or after a kill by the
 * next run.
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
