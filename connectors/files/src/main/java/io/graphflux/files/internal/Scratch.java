package io.graphflux.files.internal;

import io.graphflux.GraphFluxException;
import io.graphflux.frame.Column;
import io.graphflux.frame.ColumnType;
import io.graphflux.internal.Messages;
import io.graphflux.memory.internal.Arena;
import io.graphflux.memory.internal.FreeMemory;
import io.graphflux.memory.internal.Lifetime;
import io.graphflux.memory.internal.Region;
import io.graphflux.memory.internal.Space;
import io.graphflux.memory.internal.Values;
import io.graphflux.store.internal.StoreFormat;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;

/**
 * Temporary storage for an import, in unlinked files on the store's disk, which vanish however the
 * process ends. Small allocations stay in memory. So do large ones up to a fixed limit, which saves
 * a sort of up to 130 million edges the page faults of a file.
 */
public final class Scratch implements Space, AutoCloseable {
  private static final int SMALL = 64 << 10;

  private static final long LARGEST_ALLOWANCE = 3L << 29;

  private final Path folder;
  private final Arena arena = new Arena();
  private final List<FileChannel> files = new ArrayList<>();
  private final List<Staging> stagings = new ArrayList<>();
  private final Map<Path, Path> origins = new LinkedHashMap<>();
  private long allowance;

  public Scratch(Path folder) {
    this(folder, Math.min(LARGEST_ALLOWANCE, FreeMemory.bytes() / 8));
  }

  /** With an allowance of so many bytes. */
  public Scratch(Path folder, long allowance) {
    this.folder = folder;
    this.allowance = allowance;
  }

  public Arena arena() {
    return arena;
  }

  public Lifetime lifetime() {
    return arena.lifetime();
  }

  /** Views values that live here. */
  public Column column(ColumnType type, Values values) {
    return new Column(type, values, lifetime(), null);
  }

  @Override
  public Region allocate(long size) {
    if (size <= SMALL) {
      return Space.COLLECTED.allocate(size);
    }
    if (size <= allowance) {
      allowance -= size;
      return arena.allocate(size);
    }
    try {
      return arena.map(newFile(), FileChannel.MapMode.READ_WRITE, 0, size);
    } catch (IOException e) {
      throw failure(e);
    }
  }

  @Override
  public void discard(Region region) {
    arena.free(region);
  }

  FileChannel newFile() throws IOException {
    FileChannel file =
        FileChannel.open(
            folder.resolve("scratch-" + UUID.randomUUID()),
            StandardOpenOption.CREATE_NEW,
            StandardOpenOption.READ,
            StandardOpenOption.WRITE,
            StandardOpenOption.DELETE_ON_CLOSE);
    files.add(file);
    return file;
  }

  /**
   * An empty folder of this name for the files inside {@code origin}. It lies beside a store and
   * not in it, since a store's folder is refused if a killed import left other files there.
   */
  public Path newFolder(String name, Path origin) throws IOException {
    boolean isStore = Files.exists(folder.resolve(StoreFormat.LOCK));
    Staging staging = new Staging(isStore ? folder.toRealPath() : folder.resolve("graphflux"));
    stagings.add(staging);
    Path made = Files.createDirectories(staging.path().resolve(name));
    origins.put(made, origin);
    return made;
  }

  /** Whether a file lies in a folder of {@link #newFolder}. */
  public boolean holds(Path file) {
    return origins.keySet().stream().anyMatch(file::startsWith);
  }

  /** A message with each folder of {@link #newFolder} called by its origin. */
  public String shown(String message) {
    String shown = message;
    for (Map.Entry<Path, Path> each : origins.entrySet()) {
      shown = shown.replace(each.getKey().toString(), each.getValue().toString());
    }
    return shown;
  }

  GraphFluxException failure(IOException cause) {
    return Messages.cannot("write", folder, cause);
  }

  @Override
  public void close() {
    arena.close();
    stagings.forEach(Staging::close);
    try {
      for (FileChannel file : files) {
        file.close();
      }
    } catch (IOException e) {
      throw failure(e);
    }
  }
}
