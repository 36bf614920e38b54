package io.graphflux.transport;

import static org.awaitility.Awaitility.await;

import io.graphflux.frame.Column;
import io.graphflux.graph.Graph;
import io.graphflux.store.internal.Disk;
import io.graphflux.store.internal.StoreWriter;
import io.graphflux.stream.Flow;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.Callable;

/** A worker on a store's path, and ways to watch it change over. */
final class Rolling {
  private Rolling() {}

  static Worker serve(ServedStore store) {
    return Worker.start(
        store,
        new InetSocketAddress("127.0.0.1", 0),
        Flow.defaults().threads(1),
        Access.defaults());
  }

  /** The graph of {@link Growing#base}, with other labels. */
  static Graph labelled(long label) {
    return Growing.base().toBuilder()
        .nodeColumn("y", Column.of(new long[] {label, 0, 0, 0}))
        .build();
  }

  static String overwrite(Path store, Graph graph) {
    try (StoreWriter writer = StoreWriter.create(store, true)) {
      writer.commit(graph, List.of());
    }
    return graph.info().version();
  }

  /** Puts a folder in a store's place by two renames. */
  static void swap(Path fresh, Path store) throws IOException {
    Path old = Files.move(store, store.resolveSibling("old"));
    Files.move(fresh, store);
    Disk.deleteAll(old);
  }

  static void awaitVersion(Worker worker, String version) {
    eventually(() -> Request.answer(worker, "GET /v1/graph", "").contains(version));
  }

  static void eventually(Callable<Boolean> holds) {
    await().pollInterval(Duration.ofMillis(10)).atMost(Duration.ofSeconds(30)).until(holds);
  }

  /** The value of the first series that starts so, after {@code graphflux_}, or NaN. */
  static double metric(Worker worker, String start) throws IOException {
    return Request.answer(worker, "GET /metrics", "")
        .lines()
        .filter(line -> line.startsWith("graphflux_" + start))
        .mapToDouble(line -> Double.parseDouble(line.substring(line.lastIndexOf(' '))))
        .findFirst()
        .orElse(Double.NaN);
  }
}
