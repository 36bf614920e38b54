package io.graphflux.experiments.internal.bench;

import io.graphflux.internal.Messages;
import io.graphflux.internal.Threads;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.apache.commons.io.FileUtils;
import org.slf4j.LoggerFactory;

/** A temporary folder that is deleted on closing, or when the JVM ends first. */
final class Scratch implements AutoCloseable {
  private final Path folder;
  private final Thread hook = new Thread(this::delete);

  Scratch() {
    try {
      folder = Files.createTempDirectory("graphflux-experiment");
    } catch (IOException e) {
      throw Messages.cannot("write to", Path.of(System.getProperty("java.io.tmpdir")), e);
    }
    Runtime.getRuntime().addShutdownHook(hook);
  }

  Path resolve(String name) {
    return folder.resolve(name);
  }

  private void delete() {
    if (!FileUtils.deleteQuietly(folder.toFile())) {
      LoggerFactory.getLogger(Scratch.class).warn("Cannot delete {}.", folder);
    }
  }

  @Override
  public void close() {
    Threads.removeShutdownHook(hook);
    delete();
  }
}
