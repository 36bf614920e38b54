package io.graphflux.shard.internal;

import io.graphflux.GraphFluxException;
import io.graphflux.draw.internal.Snapshot;
import io.graphflux.draw.internal.ViewCache;
import io.graphflux.graph.Graph;
import io.graphflux.internal.Messages;
import io.graphflux.internal.Setting;
import io.graphflux.internal.Startup;
import io.graphflux.memory.internal.Block;
import io.graphflux.memory.internal.FileCheck;
import io.graphflux.memory.internal.Lifetime;
import io.graphflux.memory.internal.Reservation;
import io.graphflux.store.Preload;
import io.graphflux.store.internal.Manifest;
import io.graphflux.store.internal.MappedFiles;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * The shards of one store that this process holds. They stay open as long as the {@link #outline}.
 */
public final class HeldShards {
  private final Path store;
  private final ShardManifest manifest;
  private final Graph outline;
  private final MappedFiles files = new MappedFiles();
  private final boolean isOlder;
  private final Map<Integer, Shard> shards = new TreeMap<>();

  /** With none {@code wanted}, all whose folders are there. */
  public HeldShards(Path store, Set<Integer> wanted, Preload preload) {
    Startup.checkJvm();
    this.store = store;
    Manifest stored = Manifest.read(store);
    isOlder = stored.isOlder();
    manifest = ShardManifest.of(store, stored);
    int count = layout().shardCount();
    ViewCache<OwnedEdges> views = new ViewCache<>(OwnedEdges::copiedBytes);
    wanted.forEach(
        number -> Messages.inRange("shard (" + Setting.SHARD + ")", number, 0, count - 1));
    for (int number = 0; number < count; number++) {
      ShardManifest.Folder folder = manifest.folders().get(number);
      Path path = store.resolve(folder.name());
      if (wanted.contains(number) && !Files.isDirectory(path)) {
        throw new GraphFluxException(
            "Shard " + number + " is not here. Copy its folder to " + path + ".");
      }
      if (wanted.isEmpty() ? Files.isDirectory(path) : wanted.contains(number)) {
        shards.put(
            number, new Shard(layout(), number, path, folder.stores(), preload, files, views));
      }
    }
    outline =
        manifest.outline(
            Lifetime.ofFiles(() -> shards.values().forEach(Shard::close), this::checkFiles));
  }

  /** An older store is checked as a whole, so that a worker can have that done before it starts. */
  private void checkFiles(FileCheck level) {
    if (level == FileCheck.ALL || (isOlder && level == FileCheck.READ)) {
      openAll();
    }
    files.check(level);
  }

  /** Maps all files now, so that they stay readable if the store is replaced. */
  public void openAll() {
    shards.values().forEach(Shard::openAll);
  }

  public ShardLayout layout() {
    return manifest.layout();
  }

  /** The whole graph, without its data. */
  public Graph outline() {
    return outline;
  }

  public List<Integer> numbers() {
    return List.copyOf(shards.keySet());
  }

  public boolean holds(int shard) {
    return shards.containsKey(shard);
  }

  /**
   * A held shard's answer, or null if the reservation gave it no block. It asks nobody else.
   *
   * @throws IllegalArgumentException if the request is malformed
   */
  public @Nullable Block answer(int shard, byte[] request, Reservation reservation) {
    return outline
        .lifetime()
        .<@Nullable Block>read(FileCheck.READ, () -> answerHere(shard, request, reservation));
  }

  /** Likewise for a sampler of this process, which pins the graph and checks its files itself. */
  @Nullable Block answerHere(int shard, byte[] request, Reservation reservation) {
    return ShardRequests.answer(Messages.named(shards, shard, "shard"), request, reservation);
  }

  /** The graph with all its shards in this process. */
  public Snapshot snapshot() {
    List<Integer> missing =
        IntStream.range(0, layout().shardCount()).filter(shard -> !holds(shard)).boxed().toList();
    if (!missing.isEmpty()) {
      throw new GraphFluxException(
          "Of the store "
              + store
              + ", these shards are not held here: "
              + Messages.list(missing)
              + ". Copy their folders here, or sample from "
              + Setting.WORKERS
              + " that hold them.");
    }
    return snapshot(
        (shard, request, reservation) ->
            CompletableFuture.failedFuture(new IllegalStateException("Every shard is held here.")),
        outline().lifetime());
  }

  /**
   * The graph, with the shards that are not held here asked through {@code others}. Its cache and
   * buffers are freed when {@code owner} is closed.
   */
  public Snapshot snapshot(OtherShards others, Lifetime owner) {
    return new ShardSnapshot(this, others, owner);
  }

  public void verify() {
    shards.values().forEach(Shard::verify);
  }
}
