package example;

import io.graphflux.graph.Graph;
import io.graphflux.sample.Plan;
import io.graphflux.store.Store;
import io.graphflux.stream.Loader;
import io.graphflux.transport.Worker;
import io.graphflux.transport.Workers;
import java.nio.file.Path;

/** Serves the store {@code cora}, streams an epoch from it, and prints each batch's digest. */
public final class Digests {
  private Digests() {}

  public static void main(String[] arguments) {
    Plan plan = Plan.nodes("train").fanout(10, 10).batchSize(64).shuffle(0);
    try (Graph graph = Store.open(Path.of("cora"));
        Worker worker = Worker.start(graph, 0);
        Loader loader = Loader.of(Workers.at(worker.address()), plan)) {
      loader.forEach(0, batch -> System.out.println(batch.digest()));
    }
  }
}
