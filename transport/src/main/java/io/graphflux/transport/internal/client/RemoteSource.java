package io.graphflux.transport.internal.client;

import io.graphflux.graph.GraphInfo;
import io.graphflux.sample.Plan;
import io.graphflux.sample.internal.block.SampleField;
import io.graphflux.sample.internal.plan.Identity;
import io.graphflux.stream.Flow;
import io.graphflux.stream.internal.source.Answer;
import io.graphflux.stream.internal.source.BatchSource;
import io.graphflux.stream.internal.source.Requester;
import io.graphflux.transport.internal.wire.GraphReport;
import io.graphflux.transport.internal.wire.PlanReceipt;
import io.graphflux.transport.internal.wire.Refusal;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

/**
 * A plan that workers have accepted, pinned to the versions of the graph and the sampler that most
 * of them have.
 */
public final class RemoteSource {
  private RemoteSource() {}

  public static BatchSource.Epochs open(
      Connections connections, Flux<List<Endpoint>> workers, Plan plan, Flow flow) {
    PlanSender sender = new PlanSender(plan);
    List<WorkerClient> first = connections.first(workers);
    Connections.Poll<GraphReport> graphs = connections.askForGraphs(first);
    GraphInfo graph = graphs.chosen().info();
    Connections.Poll<PlanReceipt> receipts =
        connections.poll(
            graphs.agreeing().keySet(),
            worker -> sender.send(worker, graph.version(), null),
            answer ->
                "sampler version "
                    + answer.sampler()
                    + (answer.samplerVersion() == null
                        ? ""
                        : " and " + PlanSender.describe(plan, answer.samplerVersion())),
            PlanSender.SAME_CODE);
    PlanReceipt receipt = receipts.chosen();
    Map<WorkerClient, RuntimeException> faults = new LinkedHashMap<>(graphs.faults());
    faults.putAll(receipts.faults());
    List<String> notices =
        Stream.concat(
                receipt.notices().stream(), faults.values().stream().map(WorkerConnection::leftOut))
            .toList();
    Pinned pinned =
        new Pinned(new PlanSender(PlanSender.pinned(plan, receipt.samplerVersion())), receipt);
    Roster roster = new Roster(connections, pinned);
    // One that makes other batches is refused when it is asked again.
    receipts.agreeing().values().removeIf(other -> !pinned.matches(other));
    roster.addAll(first, graphs, receipts, PlanReceipt::threads, false);
    WorkerPool pool = new WorkerPool(roster, connections.settings(), workers, false);
    BatchSource<BatchSource.InEpoch> batches =
        new RemoteBatches<>(
            connections,
            pool,
            () -> graph,
            (request, requester) ->
                pool.fetch(batch(receipt, graph, request, requester), requester));
    int shards = graphs.chosen().shards();
    List<SampleField> columns =
        receipt.schema().fields().stream().filter(SampleField::canBeHeld).toList();
    if (shards > 0 && !columns.isEmpty()) {
      Peers holders =
          new Peers(
              new Connections(connections.settings()), workers, shards, graph.version(), false);
      batches = new DirectRows(batches, columns, graph, holders, flow);
    }
    return new BatchSource.Epochs(
        batches,
        graph,
        receipt.schema(),
        new Identity(receipt.id(), receipt.reads(), receipt.sampler()),
        receipt.batches(),
        notices);
  }

  private static WorkerRequest<Answer> batch(
      PlanReceipt receipt, GraphInfo graph, BatchSource.InEpoch batch, Requester requester) {
    return new WorkerRequest<>(
        "batch " + batch.epoch() + ":" + batch.number(),
        false,
        (worker, claim) ->
            worker
                .samples()
                .sample(
                    new SampleClient.Request(
                        receipt, graph, batch.epoch(), batch.number(), requester, claim))
                .map(block -> new Answer(block, graph.version())));
  }

  /** Admits the workers that make the same batches of the plan. */
  private record Pinned(PlanSender sender, PlanReceipt receipt) implements Admission {
    boolean matches(PlanReceipt other) {
      return other.id().equals(receipt.id())
          && other.sampler() == receipt.sampler()
          && other.batches() == receipt.batches()
          && Arrays.equals(other.schema().message(), receipt.schema().message());
    }

    @Override
    public Mono<Integer> join(WorkerClient worker) {
      return sender
          .send(worker, receipt.graph(), receipt.sampler())
          .filter(this::matches)
          .switchIfEmpty(
              Mono.error(
                  () ->
                      Refusal.conflict(
                          "It makes other batches of the plan. Run the same release on every"
                              + " worker.")))
          .map(PlanReceipt::threads);
    }

    @Override
    public Mono<Void> remind(WorkerClient worker) {
      return sender.sendAgain(worker, receipt);
    }
  }
}
