package io.graphflux.backup;

import static java.util.Objects.requireNonNull;

import io.graphflux.GraphFluxException;
import io.graphflux.live.internal.log.Acknowledgement;
import io.graphflux.live.internal.log.Log;
import io.graphflux.live.internal.log.LogCopy;
import io.graphflux.store.internal.Disk;
import io.graphflux.store.internal.Manifest;
import io.graphflux.store.internal.StoreFormat;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;

/**
 * Holds all files of a store open for a backup, so that a compaction, an erasure or an import may
 * delete or replace them while they are copied.
 */
final class OpenFiles implements AutoCloseable {
  private static final int MOST_TRIES = 100;

  private final Path store;
  private final byte[] manifest;

  /** By their paths within the store. */
  private final Map<Path, FileChannel> files = new LinkedHashMap<>();

  /** By a log's folder, unless the log is of the format that acknowledges nothing. */
  private final Map<String, Long> acknowledged = new HashMap<>();

  private OpenFiles(Path store) {
    this.store = store;
    manifest = Manifest.bytesOf(store);
  }

  static OpenFiles of(Path store) throws IOException {
    for (int tries = 1; tries <= MOST_TRIES; tries++) {
      OpenFiles files = new OpenFiles(store);
      try {
        files.openAll();
        if (Arrays.equals(files.manifest, Manifest.bytesOf(store))) {
          return files;
        }
      } catch (IOException | RuntimeException e) {
        if (!(e instanceof NoSuchFileException) || tries == MOST_TRIES) {
          files.close();
          throw e;
        }
      }
      files.close();
    }
    throw new GraphFluxException(
        "The store "
            + store
            + " was rewritten during each of "
            + MOST_TRIES
            + " tries. Try again.");
  }

  /** The check of the copy tells of an entry that is missing. */
  private void openAll() throws IOException {
    for (String name : Manifest.parse(store, manifest).entries()) {
      Path entry = store.resolve(name);
      if (Files.exists(entry) && StoreFormat.isLog(name)) {
        openLog(name, new Log(entry));
      } else if (Files.exists(entry)) {
        openTree(entry);
      }
    }
  }

  private void openTree(Path entry) throws IOException {
    if (Files.isDirectory(entry)) {
      for (Path inner : Disk.entries(entry)) {
        openTree(inner);
      }
    } else if (!entry.endsWith(StoreFormat.LOCK)) {
      files.put(store.relativize(entry), FileChannel.open(entry));
    }
  }

  /**
   * An erasure starts a new file with its order before it rewrites the older ones. So if a file
   * that is opened here was rewritten, a later list has the file with the order.
   */
  private void openLog(String name, Log log) throws IOException {
    Acknowledgement.read(log).ifPresent(commit -> acknowledged.put(name, commit));
    for (int before = -1; before != files.size(); ) {
      before = files.size();
      for (long segment : log.segments()) {
        if (!files.containsKey(store.relativize(log.file(segment)))) {
          openTree(log.file(segment));
        }
      }
    }
  }

  /** Writes and syncs them in an empty folder. */
  void copyTo(Path folder) throws IOException {
    Set<Path> folders = new HashSet<>(Set.of(folder));
    for (Map.Entry<Path, FileChannel> file : files.entrySet()) {
      Path target = folder.resolve(file.getKey());
      Path parent = Files.createDirectories(requireNonNull(target.getParent()));
      Stream.iterate(parent, each -> !each.equals(folder), Path::getParent).forEach(folders::add);
      copy(file.getValue(), target);
    }
    for (Map.Entry<String, Long> log : acknowledged.entrySet()) {
      LogCopy.finish(new Log(folder.resolve(log.getKey())), log.getValue());
    }
    try (FileChannel file = create(folder.resolve(StoreFormat.MANIFEST))) {
      Disk.write(file, ByteBuffer.wrap(manifest));
      file.force(true);
    }
    folders.forEach(Disk::syncFolder);
  }

  /** The last file of a log may grow meanwhile, and what it gains is left out. */
  private static void copy(FileChannel source, Path target) throws IOException {
    try (FileChannel file = create(target)) {
      long size = source.size();
      for (long at = 0, moved = 1; at < size && moved > 0; at += moved) {
        moved = source.transferTo(at, size - at, file);
      }
      file.force(true);
    }
  }

  private static FileChannel create(Path file) throws IOException {
    return FileChannel.open(file, StandardOpenOption.CREATE_NEW, StandardOpenOption.WRITE);
  }

  @Override
  public void close() throws IOException {
    for (FileChannel file : files.values()) {
      file.close();
    }
  }
}
