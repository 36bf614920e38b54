package io.graphflux.transport.internal.client;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import io.graphflux.internal.Json;
import io.graphflux.sample.Plan;
import io.graphflux.stream.internal.source.Answer;
import io.graphflux.stream.internal.source.BatchSource;
import io.graphflux.stream.internal.source.QueryData;
import io.graphflux.stream.internal.source.Requester;
import io.graphflux.transport.internal.wire.GraphReport;
import io.graphflux.transport.internal.wire.PlanReceipt;
import io.graphflux.transport.internal.wire.Protocol;
import io.graphflux.transport.internal.wire.QueryJson;
import io.graphflux.transport.internal.wire.Refusal;
import java.util.List;
import java.util.OptionalLong;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.BiFunction;
import org.jspecify.annotations.Nullable;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

/**
 * Sends on-demand queries to workers. Each worker must have the graph version that most had at the
 * start. Once one answers from a store that replaced it, all must have that store, so no later
 * query sees the old graph.
 */
public final class RemoteQueries {
  private RemoteQueries() {}

  public static BatchSource.Queries open(
      Connections connections, Flux<List<Endpoint>> workers, Plan plan) {

    List<WorkerClient> first = connections.first(workers);
    Connections.Poll<GraphReport> graphs = connections.askForGraphs(first);
    AtomicReference<String> pins =
        new AtomicReference<>(WorkerClient.since(graphs.chosen().version()));
    BiFunction<WorkerClient, Plan, Mono<Receipt>> send =
        (worker, sent) ->
            worker
                .post(Protocol.PLANS + pins.get() + "&seeds=none", sent.toJson().getBytes(UTF_8))
                .map(Receipt::read);
    Connections.Poll<Receipt> receipts =
        connections.poll(
            graphs.agreeing().keySet(),
            worker -> send.apply(worker, plan),
            receipt ->
                receipt.samplerVersion == null
                    ? "the plan id " + receipt.id
                    : PlanSender.describe(plan, receipt.samplerVersion),
            PlanSender.SAME_CODE);
    String planId = receipts.chosen().id();
    String path = Protocol.PLANS + "/" + planId + "/samples";
    Plan pinned = PlanSender.pinned(plan, receipts.chosen().samplerVersion);
    Roster roster =
        new Roster(connections, worker -> send.apply(worker, pinned).map(Receipt::threads));
    roster.addAll(first, graphs, receipts, Receipt::threads, true);
    WorkerPool pool = new WorkerPool(roster, connections.settings(), workers, true);
    OptionalLong commit = connections.settings().commit();
    return new BatchSource.Queries(
        new RemoteBatches<>(
            connections,
            pool,
            () -> RemoteBatches.latest(pool),
            (query, requester) ->
                pool.fetch(request(path, pins, query.orCommit(commit), requester), requester)
                    .onErrorMap(Refusal::asLocal)),
        planId);
  }

  private record Receipt(String id, @Nullable Integer samplerVersion, int threads) {
    static Receipt read(Json json) {
      return new Receipt(
          PlanReceipt.id(json),
          json.get("sampler_version").optional(Json::int32).orElse(null),
          PlanReceipt.threads(json));
    }
  }

  private static WorkerRequest<Answer> request(
      String path, AtomicReference<String> pins, QueryData query, Requester requester) {
    byte[] body = QueryJson.write(query);
    return new WorkerRequest<>(
        "the query",
        false,
        (worker, claim) -> {
          String sent = requireNonNull(pins.get());
          return worker
              .samples()
              .sampleWithSchema(
                  path + sent,
                  body,
                  query.draw(),
                  requester,
                  claim,
                  (block, headers) -> {
                    String version = headers.apply(Protocol.GRAPH_HEADER);
                    if (!headers.apply(Protocol.REPLACED_HEADER).isEmpty()) {
                      pins.compareAndSet(sent, WorkerClient.since(version));
                    }
                    return new Answer(block, version);
                  });
        });
  }
}
