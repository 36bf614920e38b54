package io.graphflux.transport.internal.replica;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import io.graphflux.internal.Messages;
import io.graphflux.live.LiveGraph;
import io.graphflux.memory.internal.FileCheck;
import io.graphflux.store.Preload;
import io.graphflux.store.internal.Disk;
import io.graphflux.store.internal.StoreFormat;
import io.graphflux.transport.internal.client.WorkerClient;
import io.graphflux.transport.internal.wire.Protocol;
import io.graphflux.transport.internal.wire.Protocol.FileList;
import io.graphflux.transport.internal.wire.Refusal;
import io.netty.handler.codec.http.HttpResponseStatus;
import java.io.IOException;
import java.net.URLEncoder;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.regex.Pattern;
import reactor.core.publisher.Mono;
import reactor.core.scheduler.Schedulers;

/**
 * Downloads a live store from a worker into a staging folder inside the target, and moves the files
 * into place once they are complete. A target with that staging folder and no manifest holds only
 * the remains of an interrupted copy.
 */
final class StoreCopy {
  private static final String STAGE = ".copy";
  private static final Pattern NAME =
      Pattern.compile("[^./\\\\:][^/\\\\:]*(/[^./\\\\:][^/\\\\:]*)*");

  private final Path store;
  private final Path stage;

  StoreCopy(Path store) {
    this.store = store;
    stage = store.resolve(STAGE);
  }

  /** Whether the folder holds nothing, or only what an unfinished copy left. */
  boolean isVacant() {
    try {
      return !Files.exists(store)
          || (!Files.exists(store.resolve(StoreFormat.MANIFEST))
              && (Files.isDirectory(stage) || Disk.entries(store).isEmpty()));
    } catch (IOException e) {
      throw Messages.cannot("read", store, e);
    }
  }

  /** Gives false if a compaction came between, and one must copy again. */
  boolean fetch(WorkerClient writer, Waiter waiter) {
    FileList before = waiter.waitFor(writer.get(Protocol.FILES)).as(FileList.class);
    try {
      Files.createDirectories(stage);
      for (Path old : Disk.entries(stage)) {
        Disk.deleteAll(old);
      }
      for (String name : before.files()) {
        if (!NAME.matcher(name).matches()) {
          throw new IllegalArgumentException("it lists a file outside its store");
        }
        fetch(writer, waiter, name);
      }
    } catch (IOException e) {
      throw Messages.cannot("write", stage, e);
    } catch (Refusal e) {
      if (Refusal.has(HttpResponseStatus.NOT_FOUND, e)) {
        return false;
      }
      throw e;
    }
    FileList after = waiter.waitFor(writer.get(Protocol.FILES)).as(FileList.class);
    return after.manifest().equals(before.manifest());
  }

  /** Reads all that was fetched, and throws if any of it is damaged. */
  void verify() {
    try (LiveGraph fetched = LiveGraph.read(stage, Preload.NO)) {
      fetched.history().checkFiles(FileCheck.ALL);
    }
  }

  /** Waits for an answer, unless the copy is called off. */
  interface Waiter {
    <T> T waitFor(Mono<T> answer);
  }

  private void fetch(WorkerClient writer, Waiter waiter, String name) throws IOException {
    Path path = stage.resolve(name);
    Files.createDirectories(requireNonNull(path.getParent()));
    try (FileChannel file =
        FileChannel.open(path, StandardOpenOption.CREATE_NEW, StandardOpenOption.WRITE)) {
      waiter.waitFor(
          writer
              .download(Protocol.FILES + "/" + URLEncoder.encode(name, UTF_8).replace("+", "%20"))
              .publishOn(Schedulers.boundedElastic(), 4)
              .doOnNext(piece -> write(file, path, piece))
              .count());
      file.force(true);
    }
    Disk.syncFolder(path.getParent());
  }

  private static void write(FileChannel file, Path path, byte[] piece) {
    try {
      Disk.write(file, ByteBuffer.wrap(piece));
    } catch (IOException e) {
      throw Messages.cannot("write", path, e);
    }
  }

  /** Puts the fetched files in place of the old copy's, and leaves any others. */
  void install() {
    try {
      Files.deleteIfExists(store.resolve(StoreFormat.MANIFEST));
      Disk.syncFolder(store);
      for (Path old : Disk.entries(store)) {
        String name = String.valueOf(old.getFileName());
        if (StoreFormat.isDisposable(name) || StoreFormat.isLog(name)) {
          Disk.deleteAll(old);
        }
      }
      for (Path fresh : Disk.entries(stage)) {
        if (!fresh.endsWith(StoreFormat.MANIFEST)) {
          Files.move(fresh, store.resolve(stage.relativize(fresh)));
        }
      }
      Disk.syncFolder(store);
      Files.move(stage.resolve(StoreFormat.MANIFEST), store.resolve(StoreFormat.MANIFEST));
      Disk.syncFolder(store);
      Files.delete(stage);
    } catch (IOException e) {
      throw Messages.cannot("write", store, e);
    }
  }
}
