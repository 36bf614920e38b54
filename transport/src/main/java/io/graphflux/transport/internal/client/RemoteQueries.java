package io.graphflux.transport.internal.client;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.graphflux.internal.Json;
import io.graphflux.sample.Plan;
import io.graphflux.stream.internal.source.Answer;
import io.graphflux.stream.internal.source.BatchSource;
import io.graphflux.stream.internal.source.QueryData;
import io.graphflux.stream.internal.source.Requester;
import io.graphflux.transport.internal.server.Routes;
import io.graphflux.transport.internal.wire.GraphReport;
import io.graphflux.transport.internal.wire.PlanReceipt;
import io.graphflux.transport.internal.wire.QueryJson;
import io.graphflux.transport.internal.wire.Refusal;
import java.util.List;
import java.util.OptionalLong;
import java.util.function.Function;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

/** Queries that workers answer. Each must have the version that most had at the start. */
public final class RemoteQueries {
  private RemoteQueries() {}

  public static BatchSource.Queries open(
      Connections connections, Flux<List<Endpoint>> workers, Plan plan) {
    byte[] json = plan.toJson().getBytes(UTF_8);
    List<WorkerClient> first = connections.first(workers);
    Connections.Poll<GraphReport> graphs = connections.askForGraphs(first);
    String pins = WorkerClient.since(graphs.chosen().version());
    Function<WorkerClient, Mono<Json>> send =
        worker -> worker.post(Routes.PLANS + pins + "&seeds=none", json);
    Connections.Poll<Receipt> receipts =
        connections.poll(
            graphs.agreeing().keySet(),
            worker -> send.apply(worker).map(Receipt::read),
            receipt -> "the plan id " + receipt.id(),
            "Run the same release on every worker.");
    String planId = receipts.chosen().id();
    String uri = Routes.PLANS + "/" + planId + "/samples" + pins;
    Roster roster =
        new Roster(
            connections, worker -> send.apply(worker).map(Receipt::read).map(Receipt::threads));
    roster.addAll(first, graphs, receipts, Receipt::threads);
    WorkerPool pool = new WorkerPool(roster, connections.settings(), workers, true);
    OptionalLong commit = connections.settings().commit();
    return new BatchSource.Queries(
        new RemoteBatches<>(
            connections,
            pool,
            () -> RemoteBatches.latest(pool),
            (query, requester) ->
                pool.fetch(request(uri, query.orCommit(commit), requester), requester)
                    .onErrorMap(Refusal::asLocal)),
        planId);
  }

  private record Receipt(String id, int threads) {
    static Receipt read(Json json) {
      return new Receipt(PlanReceipt.id(json), PlanReceipt.threads(json));
    }
  }

  private static WorkerRequest<Answer> request(String uri, QueryData query, Requester requester) {
    byte[] body = QueryJson.write(query);
    return new WorkerRequest<>(
        "the query",
        false,
        (worker, claim) ->
            worker
                .samples()
                .sampleWithSchema(
                    uri,
                    body,
                    query.draw(),
                    requester,
                    claim,
                    (block, headers) -> new Answer(block, headers.apply(Routes.GRAPH_HEADER))));
  }
}
