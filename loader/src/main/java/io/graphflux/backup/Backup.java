package io.graphflux.backup;

import static java.util.Objects.requireNonNull;

import io.graphflux.GraphFluxException;
import io.graphflux.graph.GraphInfo;
import io.graphflux.internal.Messages;
import io.graphflux.internal.Startup;
import io.graphflux.internal.Threads;
import io.graphflux.live.LiveGraph;
import io.graphflux.shard.ShardedStore;
import io.graphflux.store.Preload;
import io.graphflux.store.Store;
import io.graphflux.store.internal.Disk;
import io.graphflux.store.internal.Manifest;
import io.graphflux.store.internal.PartialFiles;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.attribute.PosixFilePermission;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import org.slf4j.LoggerFactory;

/** A copy of a fixed, live or sharded store, which is itself a store. Immutable. */
public final class Backup {
  private final GraphInfo info;
  private final Map<String, Long> offsets;

  private Backup(GraphInfo info, Map<String, Long> offsets) {
    this.info = info;
    this.offsets = Map.copyOf(offsets);
  }

  /**
   * Copies a store, which may be being fed and compacted, to a folder that is empty or does not
   * exist yet. The copy has every commit that was acknowledged before this call, and shares no file
   * with the store. It appears at once, after all of it was synced and checked.
   *
   * @throws GraphFluxException if the store is missing or damaged, or the destination holds
   *     anything or cannot be written. Nothing is then left there
   */
  public static Backup create(Path store, Path destination) {
    Startup.checkJvm();
    Manifest.read(store);
    try {
      Path source = store.toRealPath();
      Path target = vacant(destination, source);
      Path stage = PartialFiles.beside(target);
      Thread hook = new Thread(() -> discard(stage), "graphflux-backup-rollback");
      Runtime.getRuntime().addShutdownHook(hook);
      try (OpenFiles files = OpenFiles.of(source)) {
        Files.createDirectories(stage);
        restrict(stage, Files.exists(target) ? target : source);
        Backup backup = copy(files, stage, store);
        Files.move(stage, target, StandardCopyOption.ATOMIC_MOVE);
        Disk.syncFolder(requireNonNull(target.getParent()));
        return backup;
      } finally {
        discard(stage);
        Threads.removeShutdownHook(hook);
      }
    } catch (IOException e) {
      throw Messages.cannot("copy " + store + " to", destination, e);
    }
  }

  /** The destination's real path, if it may take a backup. */
  private static Path vacant(Path destination, Path store) throws IOException {
    Path wanted = destination.toAbsolutePath().normalize();
    Path known = wanted;
    while (!Files.exists(known, LinkOption.NOFOLLOW_LINKS)) {
      known = requireNonNull(known.getParent());
    }
    Path target = known.toRealPath().resolve(known.relativize(wanted));
    if (target.startsWith(store)) {
      throw new GraphFluxException(
          destination + " lies in the store itself. Give the backup a folder outside it.");
    }
    if (Files.exists(target) && !(Files.isDirectory(target) && Disk.entries(target).isEmpty())) {
      throw new GraphFluxException(
          destination + " holds something already. Give the backup a new or empty folder.");
    }
    return target;
  }

  /** Whoever cannot enter the one folder cannot enter the other. */
  private static void restrict(Path stage, Path model) throws IOException {
    if (stage.getFileSystem().supportedFileAttributeViews().contains("posix")) {
      Set<PosixFilePermission> allowed = new HashSet<>(Files.getPosixFilePermissions(model));
      allowed.add(PosixFilePermission.OWNER_WRITE);
      Files.setPosixFilePermissions(stage, allowed);
    }
  }

  private static Backup copy(OpenFiles files, Path copy, Path store) throws IOException {
    try {
      files.copyTo(copy);
      if (ShardedStore.isSharded(copy)) {
        return verifyShards(copy);
      }
      GraphInfo stored = Store.verify(copy);
      if (!LiveGraph.isLive(copy)) {
        return new Backup(stored, Map.of());
      }
      try (LiveGraph graph = LiveGraph.read(copy, Preload.NO)) {
        return new Backup(graph.info(), graph.offsets());
      }
    } catch (GraphFluxException e) {
      throw new GraphFluxException(
          "No backup was made. " + Messages.reason(e).replace(copy.toString(), store.toString()),
          e);
    }
  }

  private static Backup verifyShards(Path copy) {
    try (ShardedStore shards = ShardedStore.open(copy, Set.of(), Preload.NO)) {
      if (shards.held().size() < shards.shardCount()) {
        throw new GraphFluxException(
            copy
                + " has "
                + shards.held().size()
                + " of "
                + shards.shardCount()
                + " shards. Copy the folders of the others there first.");
      }
      shards.verify();
      return new Backup(shards.info(), Map.of());
    }
  }

  private static void discard(Path stage) {
    try {
      Disk.deleteAll(stage);
    } catch (IOException e) {
      LoggerFactory.getLogger(Backup.class).debug("The next backup removes {}", stage, e);
    }
  }

  /** Describes the latest version that it has. */
  public GraphInfo info() {
    return info;
  }

  /** As {@link LiveGraph#offsets}: where a feed of the copy goes on. Empty unless it is live. */
  public Map<String, Long> offsets() {
    return offsets;
  }
}
