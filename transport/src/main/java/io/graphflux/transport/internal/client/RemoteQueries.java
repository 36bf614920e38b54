package io.graphflux.transport.internal.client;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.graphflux.internal.Json;
import io.graphflux.sample.Plan;
import io.graphflux.stream.internal.source.QueryData;
import io.graphflux.stream.internal.source.QuerySource;
import io.graphflux.stream.internal.source.Requester;
import io.graphflux.transport.internal.wire.GraphReport;
import io.graphflux.transport.internal.wire.PlanReceipt;
import io.graphflux.transport.internal.wire.Protocol;
import io.graphflux.transport.internal.wire.QueryJson;
import io.graphflux.transport.internal.wire.Refusal;
import java.util.List;
import java.util.function.Function;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

/** Queries that workers answer. Each must have the version that most had at the start. */
public final class RemoteQueries implements QuerySource {
  private final Connections connections;
  private final String planId;
  private final String uri;
  private final WorkerPool fleet;

  public RemoteQueries(Connections connections, Flux<List<Endpoint>> workers, Plan plan) {
    this.connections = connections;
    byte[] json = plan.toJson().getBytes(UTF_8);
    List<WorkerClient> first = connections.first(workers);
    Connections.Poll<GraphReport> graphs = connections.askForGraphs(first);
    String pins = WorkerClient.since(graphs.chosen().version());
    Function<WorkerClient, Mono<Json>> send =
        worker -> worker.post(Protocol.PLANS + pins + "&seeds=none", json);
    Connections.Poll<Receipt> receipts =
        connections.poll(
            graphs.agreeing().keySet(),
            worker -> send.apply(worker).map(Receipt::read),
            receipt -> "the plan id " + receipt.id(),
            "Run the same release on every worker.");
    planId = receipts.chosen().id();
    uri = Protocol.PLANS + "/" + planId + "/samples" + pins;
    Roster roster =
        new Roster(
            connections, worker -> send.apply(worker).map(Receipt::read).map(Receipt::threads));
    roster.addAll(first, graphs, receipts, Receipt::threads);
    fleet = new WorkerPool(roster, connections.settings(), workers, true);
  }

  private record Receipt(String id, int threads) {
    static Receipt read(Json json) {
      return new Receipt(PlanReceipt.id(json), PlanReceipt.threads(json));
    }
  }

  @Override
  public Mono<Answer> sample(QueryData given, Requester order) {
    QueryData query = given.orCommit(connections.settings().commit());
    byte[] body = QueryJson.write(query);
    WorkerRequest<Answer> errand =
        new WorkerRequest<>(
            "the query",
            false,
            (worker, claim) ->
                worker
                    .samples()
                    .sampleWithSchema(
                        uri,
                        body,
                        query.draw(),
                        order,
                        claim,
                        (block, headers) ->
                            new Answer(block, planId, headers.apply(Protocol.GRAPH_HEADER))));
    return fleet.fetch(errand, order).onErrorMap(Refusal::asLocal);
  }

  @Override
  public void close() {
    fleet.close();
    connections.close();
  }
}
