package io.graphflux.files.internal;

import io.graphflux.internal.Threads;
import java.nio.file.Path;
import java.util.UUID;
import org.apache.commons.io.FileUtils;

/**
 * A hidden place beside a target, in which a file or folder is written before it takes the target's
 * name. What is left there is removed on close, or when the JVM shuts down.
 */
public final class Staging implements AutoCloseable {
  private final Path path;
  private final Thread cleanUp;

  public Staging(Path target) {
    Path absolute = target.toAbsolutePath().normalize();
    Path partial =
        absolute.resolveSibling("." + absolute.getFileName() + ".partial-" + UUID.randomUUID());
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
