package example;

import static org.springframework.web.reactive.function.server.RouterFunctions.route;
import static org.springframework.web.reactive.function.server.ServerResponse.ok;

import io.graphflux.graph.Graph;
import io.graphflux.sample.Plan;
import io.graphflux.store.Store;
import io.graphflux.stream.Loader;
import io.graphflux.transport.Worker;
import io.graphflux.transport.Workers;
import java.nio.file.Path;
import org.springframework.boot.SpringApplication;
import org.springframework.boot.autoconfigure.SpringBootApplication;
import org.springframework.context.annotation.Bean;
import org.springframework.web.reactive.function.server.RouterFunction;
import org.springframework.web.reactive.function.server.ServerResponse;

/**
 * Serves the store {@code cora} from a worker. {@code GET /digests} streams an epoch from that
 * worker, a line for each batch. Spring closes the loader, the worker and the graph, in that order.
 */
@SpringBootApplication
public class DigestService {
  public static void main(String[] arguments) {
    SpringApplication.run(DigestService.class, arguments);
  }

  @Bean
  Graph graph() {
    return Store.open(Path.of("cora"));
  }

  @Bean
  Worker worker(Graph graph) {
    return Worker.start(graph, 0);
  }

  @Bean
  Loader loader(Worker worker) {
    Plan plan = Plan.nodes("train").fanout(10, 10).batchSize(64).shuffle(0);
    return Loader.of(Workers.at(worker.address()), plan);
  }

  @Bean
  RouterFunction<ServerResponse> routes(Loader loader, Worker worker) {
    return route()
        .GET("/digests", request -> ok().body(loader.map(0, b -> b.digest() + "\n"), String.class))
        .GET("/worker", request -> ok().bodyValue(worker.address()))
        .build();
  }
}
