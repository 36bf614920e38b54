package io.graphflux.store.internal;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.graphflux.GraphFluxException;
import io.graphflux.frame.ColumnType;
import io.graphflux.graph.AdjacencyFormat;
import io.graphflux.graph.Graph;
import io.graphflux.internal.Json;
import io.graphflux.internal.Messages;
import io.graphflux.internal.Setting;
import io.graphflux.internal.Startup;
import io.graphflux.internal.Threads;
import io.graphflux.memory.internal.FileCheck;
import io.graphflux.memory.internal.MappedReads;
import io.graphflux.memory.internal.Values;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.channels.OverlappingFileLockException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * One write to a store, under its lock. New data goes to new files, and renaming a synced manifest
 * is the only commit point. Without a commit, closing (or the JVM's shutdown) removes what was
 * written. After a kill, the next write removes it, by the list of {@link Leftovers}.
 */
public final class StoreWriter implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(StoreWriter.class);

  /**
   * The writer of each store in this process, by real path. A second one must not even open the
   * lock file: on POSIX, closing it again would drop the first one's lock.
   */
  private static final Map<Path, StoreWriter> WRITERS = new ConcurrentHashMap<>();

  private final Path store;
  private final Leftovers leftovers;

  /** The folders, lock and next manifest, which go again unless there is a commit. */
  private final Deque<Path> made = new ArrayDeque<>();

  private final Thread shutdownHook = new Thread(this::finish, "graphflux-store-rollback");
  private final ExecutorService syncThread =
      Executors.newSingleThreadExecutor(Threads.named("sync"));
  private @Nullable FileChannel lock;
  private boolean isLocked;
  private boolean finished;

  private StoreWriter(Path store) {
    this.store = store;
    leftovers = new Leftovers(store);
  }

  /**
   * Starts a new store. One that is there already is an error, or with {@code overwrite} replaced.
   */
  public static StoreWriter create(Path store, boolean overwrite) {
    return start(store, writer -> writer.checkTarget(overwrite));
  }

  /** Starts a change to an existing store. */
  public static StoreWriter update(Path store) {
    return start(store, writer -> Manifest.checkExists(store));
  }

  /** As {@link #update}, for a live store's writer, which may commit while the JVM shuts down. */
  public static StoreWriter hold(Path store) {
    StoreWriter writer = update(store);
    Threads.removeShutdownHook(writer.shutdownHook);
    return writer;
  }

  private interface Check {
    void run(StoreWriter writer) throws IOException;
  }

  private static StoreWriter start(Path store, Check check) {
    Startup.checkJvm();
    StoreWriter writer = new StoreWriter(store);
    Runtime.getRuntime().addShutdownHook(writer.shutdownHook);
    try {
      // Checked before the lock too, so that a folder which is not ours gets no lock file.
      check.run(writer);
      writer.lock();
      check.run(writer);
      writer.leftovers.sweep();
      return writer;
    } catch (IOException e) {
      writer.close();
      throw Messages.cannot("write", store, e);
    } catch (RuntimeException e) {
      writer.close();
      throw e;
    }
  }

  private void checkTarget(boolean overwrite) throws IOException {
    if (Files.exists(store.resolve(StoreFormat.MANIFEST))) {
      if (!overwrite) {
        throw new GraphFluxException(
            "There is already a store at "
                + store
                + ". Choose another folder, or pass "
                + Setting.OVERWRITE
                + ".");
      }
    } else if (Files.exists(store) && !holdsOnlyLeftovers()) {
      throw new GraphFluxException(
          store + " holds other files. Give the store a new or empty folder.");
    }
  }

  private boolean holdsOnlyLeftovers() throws IOException {
    List<String> names =
        Disk.entries(store).stream().map(file -> file.getFileName().toString()).toList();
    Set<String> listed = leftovers.names();
    return names.stream()
        .allMatch(
            name ->
                listed.contains(name)
                    || StoreFormat.isTemporary(name)
                    || name.equals(StoreFormat.LOCK));
  }

  private synchronized void lock() throws IOException {
    makeFolder(store.toAbsolutePath().normalize());
    Path path = store.resolve(StoreFormat.LOCK);
    boolean isNew = !Files.exists(path);
    if (WRITERS.putIfAbsent(store.toRealPath(), this) != null || !tryLock(path)) {
      made.clear();
      throw new StoreBusyException(store);
    }
    isLocked = true;
    if (isNew) {
      made.push(path);
    }
  }

  private boolean tryLock(Path file) throws IOException {
    lock = FileChannel.open(file, StandardOpenOption.CREATE, StandardOpenOption.WRITE);
    try {
      return lock.tryLock() != null;
    } catch (OverlappingFileLockException e) {
      return false;
    }
  }

  private void makeFolder(Path folder) throws IOException {
    if (!Files.isDirectory(folder)) {
      makeFolder(requireNonNull(folder.getParent()));
      made.push(Files.createDirectory(folder));
    }
  }

  /**
   * Writes all of a graph, its edges in these formats or else the default, and makes it the
   * store's.
   */
  public void commit(Graph graph, Collection<AdjacencyFormat> formats) {
    commit(graph, formats, Map.of());
  }

  /**
   * As above, but keeps the store's files for the parts that came from them, with the checksums
   * that they have. Those of an older store have none, and are written anew.
   */
  public void commit(
      Graph graph, Collection<AdjacencyFormat> formats, Map<Values, String> existing) {
    commit(graph, formats, existing, null);
  }

  /** As above, and with an entry that names its {@code log} the store is live. */
  public void commit(
      Graph graph,
      Collection<AdjacencyFormat> formats,
      Map<Values, String> existing,
      @Nullable ObjectNode live) {
    Json kept = existing.isEmpty() ? Json.of(Json.newObject()) : receipts();
    List<CompletableFuture<Void>> syncs = new ArrayList<>();
    ManifestWriter manifest =
        new ManifestWriter(
            formats.isEmpty()
                ? List.of(
                    graph.info().graphs().count() == 1 ? AdjacencyFormat.CSC : AdjacencyFormat.COO)
                : formats,
            new PartFiles(
                existing,
                kept,
                (file, column, type, values) -> writeData(file, column, type, values, syncs)));
    ObjectNode tree;
    try {
      tree = graph.lifetime().read(FileCheck.READ, () -> manifest.write(graph));
    } catch (UncheckedIOException e) {
      throw Messages.cannot("write", store, e);
    }
    if (live != null) {
      tree.set(Manifest.LIVE, live);
    }
    commitManifest(tree, syncs);
  }

  private Json receipts() {
    Manifest manifest = Manifest.read(store);
    return manifest.isOlder() ? Json.of(Json.newObject()) : manifest.json().get(Manifest.FILES);
  }

  /** A folder for a shard to be written to, which goes again unless it is committed. */
  public Path newShard(int number) {
    return store.resolve(announce(StoreFormat.newShard(number)));
  }

  /** Likewise the name of a folder for a log. */
  public String newLog() {
    return announce(StoreFormat.newLog());
  }

  private synchronized String announce(String name) {
    try {
      checkUnfinished();
      leftovers.add(List.of(name));
      return name;
    } catch (IOException e) {
      throw Messages.cannot("write", store, e);
    }
  }

  /** Makes shards that are written and synced the store's. */
  public void commitShards(ObjectNode manifest) {
    commitManifest(manifest, List.of());
  }

  private void commitManifest(ObjectNode tree, List<CompletableFuture<Void>> syncs) {
    try {
      byte[] json = Manifest.toBytes(tree);
      try (FileChannel file = createFile(StoreFormat.NEXT_MANIFEST)) {
        Disk.write(file, ByteBuffer.wrap(json));
        file.force(true);
      }
      MappedReads.check();
      syncs.forEach(CompletableFuture::join);
      publish();
    } catch (IOException e) {
      throw Messages.cannot("write", store, e);
    } catch (CompletionException e) {
      throw Messages.cannot("write", store, requireNonNull(e.getCause()));
    }
  }

  /** Leaves the sync to another thread, so that the disk works while the next part is made. */
  private FileReceipt writeData(
      String fileName,
      String name,
      ColumnType type,
      Values values,
      List<CompletableFuture<Void>> syncs) {
    FileReceipt receipt;
    try (FileChannel file = createFile(fileName)) {
      receipt = ColumnFile.write(file, name, type, values);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    syncs.add(CompletableFuture.runAsync(() -> sync(store.resolve(fileName)), syncThread));
    return receipt;
  }

  private static void sync(Path path) {
    try (FileChannel file = FileChannel.open(path, StandardOpenOption.WRITE)) {
      file.force(true);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private synchronized FileChannel createFile(String name) throws IOException {
    checkUnfinished();
    if (StoreFormat.isEntry(name)) {
      leftovers.add(List.of(name));
    } else {
      made.push(store.resolve(name));
    }
    return FileChannel.open(
        store.resolve(name),
        StandardOpenOption.CREATE,
        StandardOpenOption.TRUNCATE_EXISTING,
        StandardOpenOption.WRITE);
  }

  private synchronized void publish() throws IOException {
    checkUnfinished();
    leftovers.add(replacedEntries());
    Disk.syncFolder(store);
    Files.move(
        store.resolve(StoreFormat.NEXT_MANIFEST),
        store.resolve(StoreFormat.MANIFEST),
        StandardCopyOption.ATOMIC_MOVE);
    made.clear();
    Disk.syncFolder(store);
    leftovers.sweep();
  }

  /** What the manifest names before the commit. Those that it names afterwards too are kept. */
  private Set<String> replacedEntries() {
    try {
      return Files.exists(store.resolve(StoreFormat.MANIFEST))
          ? Manifest.read(store).entries()
          : Set.of();
    } catch (GraphFluxException e) {
      LOG.warn(
          "The old files in {} stay, since their manifest cannot be read. Delete those that the new"
              + " one does not name.",
          store);
      return Set.of();
    }
  }

  private void checkUnfinished() throws IOException {
    if (finished) {
      throw new IOException("the write was stopped");
    }
  }

  @Override
  public void close() {
    finish();
    syncThread.shutdownNow();
    Threads.removeShutdownHook(shutdownHook);
  }

  private synchronized void finish() {
    finished = true;
    if (isLocked) {
      leftovers.sweep();
    }
    isLocked = false;
    while (!made.isEmpty()) {
      delete(made.pop());
    }
    try {
      if (lock != null) {
        lock.close();
      }
    } catch (IOException e) {
      LOG.debug("The lock ends with the process", e);
    }
    WRITERS.values().remove(this);
  }

  private static void delete(Path path) {
    try {
      Files.deleteIfExists(path);
    } catch (IOException e) {
      LOG.debug("{} stays", path, e);
    }
  }
}
