package io.graphflux.live.internal;

import static org.assertj.core.api.Assertions.assertThat;

import io.graphflux.frame.Column;
import io.graphflux.graph.Graph;
import io.graphflux.store.Store;
import io.graphflux.store.internal.StoreWriter;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class MailboxTest {
  @TempDir Path folder;

  @Test
  void aKeyThatAKilledWriterErasedIsNotReportedAsUnknown() throws Exception {
    Path store = folder.resolve("g");
    try (Graph withoutAnn =
        Graph.builder()
            .nodeColumn("key", Column.of(List.of("bob")))
            .edges(new int[0], new int[0])
            .build()) {
      Store.save(withoutAnn, store);
    }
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
