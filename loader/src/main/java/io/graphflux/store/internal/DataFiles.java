package io.graphflux.store.internal;

import static java.util.Objects.requireNonNull;

import io.graphflux.graph.Graph;
import io.graphflux.internal.Messages;
import io.graphflux.memory.internal.Arena;
import io.graphflux.memory.internal.Values;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Maps the data files that one manifest names, and sets up the checksum checks of each. */
final class DataFiles {
  private final Path store;
  private final Manifest manifest;
  private final Arena arena;
  private final MappedFiles mapped;
  private final Map<Values, String> names = new HashMap<>();
  private final Map<String, ColumnFile> files = new LinkedHashMap<>();

  /** An older store's only check, which is of the whole graph and so has to wait for that. */
  private final Runnable checkOlder = this::checkAgainstHashes;

  private @Nullable Path realStore;
  private volatile @Nullable StoreCheck hashes;

  DataFiles(Path store, Manifest manifest, Arena arena, MappedFiles mapped) {
    this.store = store;
    this.manifest = manifest;
    this.arena = arena;
    this.mapped = mapped;
  }

  /** Maps a file, unless another part has, and gives what {@code view} finds in it. */
  Values map(String name, Function<ColumnFile, Values> view) {
    if (!StoreFormat.isDataFile(name)) {
      throw new IllegalArgumentException(Messages.quote(name) + " is not the name of a data file");
    }
    FileReceipt receipt =
        manifest.isOlder()
            ? null
            : manifest.json().get(Manifest.FILES).get(name).as(FileReceipt.class);
    Path path = store.resolve(name);
    try {
      ColumnFile file = files.containsKey(name) ? files.get(name) : open(name, receipt);
      files.put(name, file);
      Values values = view.apply(file);
      names.put(values, name);
      return values;
    } catch (NoSuchFileException e) {
      throw StoreReader.damaged(path, "it is missing", e);
    } catch (IllegalArgumentException | ArithmeticException e) {
      throw StoreReader.damaged(path, Messages.reason(e), e);
    } catch (IOException e) {
      throw Messages.cannot("read", path, e);
    }
  }

  private ColumnFile open(String name, @Nullable FileReceipt receipt) throws IOException {
    Path path = store.resolve(name);
    FileWatch watch = new FileWatch(realPath(name));
    Runnable checkAgain =
        receipt == null
            ? checkOlder
            : () -> requireNonNull(files.get(name)).checks().checkAgain(false);
    try (FileChannel file = FileChannel.open(path)) {
      return ColumnFile.map(arena, file, receipt, mapped.ownerOf(path, watch, checkAgain));
    }
  }

  /** A link to the store may later be pointed at another. */
  private Path realPath(String name) throws IOException {
    if (realStore == null) {
      realStore = store.toRealPath();
    }
    return realStore.resolve(name);
  }

  /** Ends the opening, and gives the file that each of the graph's parts came from. */
  Map<Values, String> opened(Graph graph) {
    if (manifest.isOlder()) {
      hashes = new StoreCheck(store, graph, names);
      mapped.addOlderStore(checkOlder);
    } else {
      mapped.addStore(() -> files.values().forEach(file -> file.checks().checkAgain(true)));
    }
    return new HashMap<>(names);
  }

  private void checkAgainstHashes() {
    requireNonNull(hashes).run();
  }
}
