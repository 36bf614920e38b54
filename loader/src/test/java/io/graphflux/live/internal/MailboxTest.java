package io.graphflux.live.internal;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.graphflux.frame.Column;
import io.graphflux.graph.Graph;
import io.graphflux.live.LiveGraph;
import io.graphflux.store.Store;
import io.graphflux.store.internal.Disk;
import io.graphflux.store.internal.StoreWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class MailboxTest {
  @TempDir Path folder;

  private Path store;

  @BeforeEach
  void saveAGraph() {
    store = folder.resolve("g");
    try (Graph withoutAnn =
        Graph.builder()
            .nodeColumn("key", Column.of(List.of("bob")))
            .edges(new int[0], new int[0])
            .build()) {
      Store.save(withoutAnn, store);
    }
  }

  @Test
  void aKeyThatAKilledWriterErasedIsNotReportedAsUnknown() throws Exception {
    Request request = Request.toErase(null, List.of("ann", "nobody"), List.of());
    CompletableFuture<Request.Outcome> sent;
    try (StoreWriter lock = StoreWriter.hold(store)) {
      sent = CompletableFuture.supplyAsync(() -> Mailbox.send(store, request));
      while (!startAndDie(new Mailbox(store))) {
        Thread.sleep(10);
      }
    }

    assertThat(sent.get().unknown()).containsExactly(1);
  }

  @Test
  void theWriterDeletesWhatKilledProcessesLeftAndKeepsWhatOthersStillNeed() throws Exception {
    Path box = Files.createDirectories(store.resolve(".requests"));
    FileTime old = FileTime.from(Instant.now().minus(Duration.ofHours(1)));
    for (String name : List.of("a.answer", "a.started", "b.request.next", "slow.started")) {
      Files.setLastModifiedTime(Files.createFile(box.resolve(name)), old);
    }
    Files.createFile(box.resolve("slow.answer"));

    LiveGraph.open(store).close();

    assertThat(box.toFile().list()).containsExactlyInAnyOrder("slow.started", "slow.answer");
  }

  @Test
  void aProcessWhoseAnswerWasDeletedAsksAgain() throws Exception {
    Path box = Files.createDirectories(store.resolve(".requests"));
    Request request = Request.toErase(null, List.of("bob"), List.of());
    CompletableFuture<Request.Outcome> sent;
    try (StoreWriter lock = StoreWriter.hold(store)) {
      sent = CompletableFuture.supplyAsync(() -> Mailbox.send(store, request));
      Callable<Boolean> isPosted =
          () -> Disk.entries(box).stream().anyMatch(file -> file.toString().endsWith(".request"));
      await().until(isPosted);
      Files.delete(Disk.entries(box).get(0));
      await().until(isPosted);
    }

    assertThat(sent.get().unknown()).isEmpty();
    assertThat(box).isEmptyDirectory();
  }

  /** As a writer that finds the first key, and never answers. False if no request has come. */
  private static boolean startAndDie(Mailbox box) throws Exception {
    try {
      box.answerAll(
          (request, onStart) -> {
            onStart.accept(new Request.Outcome(1, List.of(1)));
            throw new LinkageError("killed");
          });
      return false;
    } catch (LinkageError e) {
      return true;
    }
  }
}
