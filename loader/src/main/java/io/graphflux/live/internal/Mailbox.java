package io.graphflux.live.internal;

import static java.util.Objects.requireNonNull;

import io.graphflux.GraphFluxException;
import io.graphflux.graph.Graph;
import io.graphflux.internal.Json;
import io.graphflux.internal.Messages;
import io.graphflux.live.internal.staging.Reshaping;
import io.graphflux.store.Preload;
import io.graphflux.store.Store;
import io.graphflux.store.internal.Disk;
import io.graphflux.store.internal.Manifest;
import io.graphflux.store.internal.StoreBusyException;
import io.graphflux.store.internal.StoreWriter;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Sends an {@code alter} or {@code erase} request to the process that writes a store, as a file in
 * its folder {@code .requests}. So only those who may write the store can send one.
 */
public final class Mailbox {
  private static final String FOLDER = ".requests";
  private static final String REQUEST = ".request";
  private static final String ANSWER = ".answer";
  private static final String STARTED = ".started";
  private static final Duration BETWEEN_LOOKS = Duration.ofMillis(50);
  private static final Duration ANSWER_WAITS = Duration.ofMinutes(10);

  private final Path folder;

  private record Answer(
      Request.@Nullable Outcome outcome, @Nullable String error, boolean isWrongCall) {}

  /** What a writer does with a request. */
  interface Handler {
    /** {@code onStart} gets an erasure's outcome before any of it is done. */
    Request.Outcome carryOut(Request request, Consumer<Request.Outcome> onStart);
  }

  Mailbox(Path store) {
    folder = store.resolve(FOLDER);
  }

  /** Has the store's writer do it, or if there is none, becomes the writer for that long. */
  public static Request.Outcome send(Path store, Request request) {
    Mailbox box = new Mailbox(store);
    String name = UUID.randomUUID().toString();
    try {
      while (!box.has(name + ANSWER)) {
        try (StoreWriter lock = StoreWriter.hold(store)) {
          Files.deleteIfExists(box.folder.resolve(name + REQUEST));
          if (!box.has(name + ANSWER)) {
            tryOnFixed(store, request);
            UnaryOperator<Request.Outcome> asAtFirstTry = box.takeFirstTry(name);
            try (History history = LiveWriter.open(store, lock, null, Preload.NO, false)) {
              return asAtFirstTry.apply(history.carryOut(request));
            }
          }
        } catch (StoreBusyException e) {
          // The writer answers before it deletes the request, so they are looked for in this order.
          if (!box.has(name + REQUEST) && !box.has(name + ANSWER)) {
            box.put(name + REQUEST, request);
          }
          LockSupport.parkNanos(BETWEEN_LOOKS.toNanos());
        }
      }
      return box.takeFirstTry(name).apply(box.takeAnswer(name));
    } catch (IOException e) {
      throw Messages.cannot("write", box.folder, e);
    }
  }

  /** Opening makes a store live for good, which a wrong request should not. */
  private static void tryOnFixed(Path store, Request request) {
    if (!Manifest.read(store).isLive()) {
      try (Graph graph = Store.open(store, Preload.NO)) {
        History history = History.of(graph);
        Reshaping.of(graph.info(), request.additions(), Long.MAX_VALUE);
        history.read(
            state ->
                ErasurePlan.of(history, state, request.nodeType(), request.keys(), request.kept()));
      }
    }
  }

  /** A second try finds none of the keys that a writer erased before it was killed. */
  private UnaryOperator<Request.Outcome> takeFirstTry(String name) throws IOException {
    Path file = folder.resolve(name + STARTED);
    if (!Files.exists(file)) {
      return last -> last;
    }
    List<Integer> unknown =
        Json.parse(Files.readAllBytes(file)).as(Request.Outcome.class).unknown();
    Files.delete(file);
    return last ->
        new Request.Outcome(
            last.commit(), last.unknown().stream().filter(Set.copyOf(unknown)::contains).toList());
  }

  private Request.Outcome takeAnswer(String name) throws IOException {
    Path file = folder.resolve(name + ANSWER);
    Answer answer = Json.parse(Files.readAllBytes(file)).as(Answer.class);
    Files.delete(file);
    if (answer.outcome != null) {
      return answer.outcome;
    }
    String error = requireNonNull(answer.error);
    throw answer.isWrongCall ? new IllegalArgumentException(error) : new GraphFluxException(error);
  }

  /**
   * For the writer. A request goes only once it is answered, so one that a kill cuts short is done
   * again.
   */
  void answerAll(Handler writer) throws IOException {
    for (Path file : Files.isDirectory(folder) ? Disk.entries(folder) : List.<Path>of()) {
      String name = file.getFileName().toString();
      if (name.endsWith(REQUEST)) {
        Consumer<Request.Outcome> onStart = first -> putOnce(name.replace(REQUEST, STARTED), first);
        put(
            name.replace(REQUEST, ANSWER),
            answer(Files.readAllBytes(file), request -> writer.carryOut(request, onStart)));
        Files.deleteIfExists(file);
      } else if (isAbandoned(name)) {
        Files.deleteIfExists(file);
      }
    }
  }

  /** Whether a file is for a process that was killed. One that was only paused asks again. */
  private boolean isAbandoned(String file) {
    String name = file.replaceFirst("\\..*", "");
    long since = System.currentTimeMillis() - ANSWER_WAITS.toMillis();
    return !has(name + REQUEST)
        && Stream.of(file, name + ANSWER)
            .allMatch(each -> folder.resolve(each).toFile().lastModified() < since);
  }

  private boolean has(String name) {
    return Files.exists(folder.resolve(name));
  }

  private static Answer answer(byte[] request, Function<Request, Request.Outcome> writer) {
    try {
      return new Answer(writer.apply(Json.parse(request).as(Request.class)), null, false);
    } catch (RuntimeException | OutOfMemoryError e) {
      return new Answer(null, Messages.reason(e), e instanceof IllegalArgumentException);
    }
  }

  private void putOnce(String name, Record contents) {
    try {
      if (!has(name)) {
        put(name, contents);
      }
    } catch (IOException e) {
      throw Messages.cannot("write", folder, e);
    }
  }

  private void put(String name, Record contents) throws IOException {
    Path next = Files.createDirectories(folder).resolve(name + ".next");
    Files.writeString(next, Json.write(contents).toString());
    Files.move(next, folder.resolve(name), StandardCopyOption.ATOMIC_MOVE);
  }
}
