package io.graphflux.spark.internal;

import io.graphflux.GraphFluxException;
import io.graphflux.internal.Messages;
import io.graphflux.shard.internal.ShardManifest;
import io.graphflux.store.internal.Manifest;
import io.graphflux.store.internal.StoreFormat;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.io.InputStream;
import java.io.Serializable;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.util.Arrays;
import java.util.HashSet;
import java.util.HexFormat;
import java.util.List;
import java.util.Set;
import java.util.UUID;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.apache.hadoop.fs.FSDataOutputStream;
import org.apache.hadoop.fs.FileContext;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.Options;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.fs.RawLocalFileSystem;
import org.apache.hadoop.fs.StreamCapabilities;
import org.apache.hadoop.fs.UnsupportedFileSystemException;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * One import's write to a store on a Hadoop file system.
 *
 * <p>While tasks may upload, {@code graph.json.next} holds this import's token. The driver replaces
 * the token before it deletes unlisted folders, and a task checks the token after its upload. So if
 * a task outlives its job, either the driver or the task deletes its folder. A later import into
 * the same store stops this one by writing a token of its own.
 *
 * @param token eight hex digits, which also start the random part of this import's folder names
 * @param replaces whether a store was there at the start
 */
record StoreTarget(HadoopFolder store, String token, boolean replaces) implements Serializable {
  private static final Logger LOG = LoggerFactory.getLogger(StoreTarget.class);

  static StoreTarget open(HadoopFolder store, boolean overwrite) {
    try {
      StoreTarget target =
          new StoreTarget(
              store,
              randomDigits(),
              store.fileSystem().exists(store.resolve(StoreFormat.MANIFEST)));
      target.check(overwrite);
      target.write(StoreFormat.NEXT_MANIFEST, target.token.getBytes(StandardCharsets.UTF_8));
      return target;
    } catch (IOException e) {
      throw cannotWrite(store, e);
    }
  }

  private void check(boolean overwrite) throws IOException {
    List<String> names = names();
    if (!names.contains(StoreFormat.MANIFEST)) {
      if (!names.stream()
          .allMatch(name -> StoreFormat.isDisposable(name) || name.equals(StoreFormat.LOCK))) {
        throw new GraphFluxException(
            store + " holds other files. Give the store a new or empty folder.");
      }
      // An import that was killed leaves its next manifest. Without that, these are a store's.
      if (!overwrite
          && !names.contains(StoreFormat.NEXT_MANIFEST)
          && names.stream().anyMatch(StoreFormat::isDisposable)) {
        throw new GraphFluxException(
            store
                + " holds a store's files, but no graph.json. Restore that, or call"
                + " overwrite(true).");
      }
    } else if (!overwrite) {
      throw new GraphFluxException(
          "There is already a store at "
              + store
              + ". Choose another folder, or call overwrite(true).");
    }
  }

  /** A name that no other attempt has. */
  String newShard(int number) {
    return "shard-" + number + "." + token + randomDigits();
  }

  /** Copies a shard's local folder into the store, or leaves nothing of it there. */
  void upload(java.nio.file.Path folder) {
    String name = folder.getFileName().toString();
    boolean done = false;
    try (Stream<java.nio.file.Path> files = Files.walk(folder)) {
      checkOpen();
      for (java.nio.file.Path file :
          files
              .filter(Files::isRegularFile)
              .filter(each -> !each.endsWith(StoreFormat.LOCK))
              .toList()) {
        String within = folder.toUri().relativize(file.toUri()).getPath();
        try (FSDataOutputStream out =
            store.fileSystem().create(store.resolve(name + "/" + within))) {
          Files.copy(file, out);
          sync(out);
        }
      }
      checkOpen();
      done = true;
    } catch (IOException e) {
      throw cannotWrite(store, e);
    } finally {
      if (!done) {
        // Spark kills a task by interrupting it, and then a remote call would fail at once.
        boolean interrupted = Thread.interrupted();
        delete(name);
        if (interrupted) {
          Thread.currentThread().interrupt();
        }
      }
    }
  }

  /** Makes these shards the store, and removes all others. */
  void commit(ShardManifest manifest) {
    List<String> folders = manifest.folders().stream().map(ShardManifest.Folder::name).toList();
    byte[] json = Manifest.toBytes(manifest.toJson());
    try {
      checkOpen();
      if (!new HashSet<>(names()).containsAll(folders)) {
        throw unshared();
      }
      write(StoreFormat.NEXT_MANIFEST, json);
      rename(store.resolve(StoreFormat.NEXT_MANIFEST), store.resolve(StoreFormat.MANIFEST));
    } catch (IOException e) {
      throw cannotWrite(store, e);
    }
    Set<String> kept = Set.copyOf(folders);
    sweep(
        name ->
            (StoreFormat.isDisposable(name) || StoreFormat.isLog(name))
                && !kept.contains(name)
                && !name.equals(StoreFormat.NEXT_MANIFEST));
  }

  /**
   * Removes what this import wrote, unless a rename that failed has committed it, or has removed
   * the old manifest.
   */
  void abandon() {
    try {
      String next = read(StoreFormat.NEXT_MANIFEST);
      String manifest = read(StoreFormat.MANIFEST);
      boolean listsOurs = next.contains("." + token);
      if (replaces && manifest.isEmpty() && listsOurs) {
        LOG.error(
            "The new shards are whole. To use them, rename {} to {}.",
            store.resolve(StoreFormat.NEXT_MANIFEST),
            StoreFormat.MANIFEST);
        return;
      }
      if (next.equals(token) || listsOurs) {
        delete(StoreFormat.NEXT_MANIFEST);
      }
      sweep(
          name ->
              StoreFormat.isShard(name) && name.contains("." + token) && !manifest.contains(name));
    } catch (IOException e) {
      warnOfLeftovers(e);
    }
  }

  private void rename(Path next, Path manifest) throws IOException {
    // A local rename replaces in one step, where its FileContext would delete first.
    if (!store.fileSystem().exists(manifest) || store.fileSystem() instanceof RawLocalFileSystem) {
      store.move(next, manifest);
    } else {
      try {
        FileContext.getFileContext(manifest.toUri(), store.configuration().value())
            .rename(next, manifest, Options.Rename.OVERWRITE);
      } catch (UnsupportedFileSystemException e) {
        store.fileSystem().delete(manifest, false);
        store.move(next, manifest);
      }
    }
  }

  private void checkOpen() throws IOException {
    if (!read(StoreFormat.NEXT_MANIFEST).equals(token)) {
      throw unshared();
    }
  }

  private GraphFluxException unshared() {
    return new GraphFluxException(
        "Another import has taken "
            + store
            + " over, or it is not the same folder on the driver and the executors."
            + " Run one import at a time, into a file system that all of them share.");
  }

  private void sweep(Predicate<String> unwanted) {
    try {
      names().stream().filter(unwanted).forEach(this::delete);
    } catch (IOException e) {
      warnOfLeftovers(e);
    }
  }

  private void warnOfLeftovers(IOException cause) {
    LOG.warn(
        "Cannot remove unused files from {}: {}. The next import into it will.",
        store,
        Messages.clause(cause));
  }

  private void delete(String name) {
    try {
      store.fileSystem().delete(store.resolve(name), true);
    } catch (IOException e) {
      LOG.warn("Cannot remove {} yet: {}", store.resolve(name), Messages.reason(e));
    }
  }

  private List<String> names() throws IOException {
    try {
      return Arrays.stream(store.fileSystem().listStatus(store.path()))
          .map(FileStatus::getPath)
          .map(Path::getName)
          .toList();
    } catch (FileNotFoundException e) {
      return List.of();
    }
  }

  /** Empty if there is no such file. */
  private String read(String name) throws IOException {
    try (InputStream in = store.fileSystem().open(store.resolve(name))) {
      return new String(in.readAllBytes(), StandardCharsets.UTF_8);
    } catch (FileNotFoundException e) {
      return "";
    }
  }

  private void write(String name, byte[] bytes) throws IOException {
    try (FSDataOutputStream out = store.fileSystem().create(store.resolve(name), true)) {
      out.write(bytes);
      sync(out);
    }
  }

  private static void sync(FSDataOutputStream out) throws IOException {
    if (out.hasCapability(StreamCapabilities.HSYNC)) {
      out.hsync();
    }
  }

  private static String randomDigits() {
    return HexFormat.of().toHexDigits((int) UUID.randomUUID().getLeastSignificantBits());
  }

  private static GraphFluxException cannotWrite(HadoopFolder store, IOException cause) {
    return new GraphFluxException(
        "Cannot write " + store + ": " + Messages.clause(cause) + ".", cause);
  }
}
