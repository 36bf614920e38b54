package io.graphflux.transport.internal.client;

import static java.util.Objects.requireNonNull;

import io.graphflux.feature.FeatureRequest;
import io.graphflux.feature.FeatureSource;
import io.graphflux.feature.GraphFeatures;
import io.graphflux.graph.GraphInfo;
import io.graphflux.internal.Messages;
import io.graphflux.stream.internal.EventLoops;
import io.graphflux.transport.internal.wire.GraphReport;
import io.graphflux.transport.internal.wire.Protocol;
import io.graphflux.transport.internal.wire.Refusal;
import io.netty.handler.codec.http.QueryStringEncoder;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.List;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

/** Rows of node columns at one version of a graph, from whichever worker gives them. */
public final class RemoteFeatures implements FeatureSource {
  private final WorkerPool pool;
  private final String version;

  private RemoteFeatures(WorkerPool pool, String version) {
    this.pool = pool;
    this.version = version;
  }

  /** Through a loader's pool, which stays open. */
  static GraphFeatures of(WorkerPool pool, GraphInfo graph) {
    return new GraphFeatures(graph, new RemoteFeatures(pool, graph.version()), () -> {});
  }

  /** At the version that most workers have. Closing the result closes the connections. */
  public static GraphFeatures open(Connections connections, Flux<List<Endpoint>> workers) {
    List<WorkerClient> first = connections.first(workers);
    Connections.Poll<GraphReport> graphs = connections.askForGraphs(first);
    GraphInfo graph = graphs.chosen().info();
    Roster roster =
        new Roster(
            connections,
            worker ->
                worker
                    .get(WorkerClient.versioned(Protocol.GRAPH, graph.version(), null))
                    .thenReturn(1));
    roster.addAll(first, graphs, graphs, report -> 1, true);
    WorkerPool pool = new WorkerPool(roster, connections.settings(), workers, false);
    return new GraphFeatures(
        graph,
        new RemoteFeatures(pool, graph.version()),
        () -> {
          pool.close();
          connections.close();
        });
  }

  @Override
  public void read(FeatureRequest request) {
    EventLoops.refuse("Reading features from workers");
    QueryStringEncoder uri = new QueryStringEncoder(Protocol.ROWS);
    uri.addParam(Protocol.GRAPH_VERSION, version);
    uri.addParam("type", request.type());
    uri.addParam("column", request.column());
    int rowBytes = request.rowType().rowBytes();
    int most = Protocol.mostRows(rowBytes);
    for (int first = 0; first < request.size(); first += most) {
      int count = Math.min(most, request.size() - first);
      ByteBuffer ids = ByteBuffer.allocate(count * Long.BYTES).order(ByteOrder.LITTLE_ENDIAN);
      for (int row = first; row < first + count; row++) {
        ids.putLong(request.id(row));
      }
      WorkerRequest<byte[]> ofRows =
          new WorkerRequest<>(
              "rows of " + Messages.quote(request.column()),
              false,
              (worker, claim) -> ask(worker, uri.toString(), ids.array(), count * rowBytes));
      request
          .target()
          .put(
              (long) first * rowBytes,
              requireNonNull(pool.fetch(ofRows).onErrorMap(Refusal::asLocal).block()));
    }
  }

  private static Mono<byte[]> ask(WorkerClient worker, String uri, byte[] ids, int bytes) {
    return worker
        .posting(uri, Protocol.BYTES, ids)
        .response(
            (response, body) ->
                Answers.read(response, body, Math.max(bytes, Protocol.MOST_ROW_BYTES)))
        .single()
        .filter(rows -> rows.length == bytes)
        .switchIfEmpty(
            Mono.error(() -> new IllegalArgumentException("it lacks a row for each id")));
  }
}
