package io.graphflux.transport.internal.client;

import io.graphflux.feature.GraphFeatures;
import io.graphflux.graph.GraphInfo;
import io.graphflux.sample.Plan;
import io.graphflux.sample.internal.block.SampleBlock;
import io.graphflux.sample.internal.block.SampleSchema;
import io.graphflux.sample.internal.plan.Identity;
import io.graphflux.stream.internal.source.OpenSource;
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
public final class RemoteSource implements OpenSource {
  private final Connections connections;
  private final GraphInfo graph;
  private final PlanReceipt receipt;
  private final List<String> notices;
  private final WorkerPool fleet;

  public RemoteSource(Connections connections, Flux<List<Endpoint>> workers, Plan plan) {
    this.connections = connections;
    PlanSender sender = new PlanSender(plan);
    List<WorkerClient> first = connections.first(workers);
    Connections.Poll<GraphReport> graphs = connections.askForGraphs(first);
    graph = graphs.chosen().info();
    Connections.Poll<PlanReceipt> receipts =
        connections.poll(
            graphs.agreeing().keySet(),
            worker -> sender.send(worker, graph.version(), null),
            answer -> "sampler version " + answer.sampler(),
            "Run the same release on every worker.");
    receipt = receipts.chosen();
    Map<WorkerClient, RuntimeException> faults = new LinkedHashMap<>(graphs.faults());
    faults.putAll(receipts.faults());
    notices =
        Stream.concat(
                receipt.notices().stream(), faults.values().stream().map(WorkerConnection::leftOut))
            .toList();
    Pinned pinned = new Pinned(sender, receipt);
    Roster roster = new Roster(connections, pinned);
    // One that makes other batches is refused when it is asked again.
    receipts.agreeing().values().removeIf(other -> !pinned.matches(other));
    roster.addAll(first, graphs, receipts, PlanReceipt::threads);
    fleet = new WorkerPool(roster, connections.settings(), workers, false);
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

  @Override
  public GraphInfo graph() {
    return graph;
  }

  @Override
  public GraphFeatures features() {
    return RemoteFeatures.of(fleet, graph);
  }

  @Override
  public SampleSchema schema() {
    return receipt.schema();
  }

  @Override
  public Identity identity() {
    return new Identity(receipt.id(), receipt.reads(), receipt.sampler());
  }

  @Override
  public long batchCount() {
    return receipt.batches();
  }

  @Override
  public List<String> notices() {
    return notices;
  }

  @Override
  public int parallelism() {
    return fleet.threads();
  }

  /** Each request names the version, so a worker that loses it says so itself. */
  @Override
  public void checkGraph() {}

  @Override
  public Mono<SampleBlock> sample(long epoch, long number, Requester order) {
    return fleet.fetch(
        new WorkerRequest<>(
            "batch " + epoch + ":" + number,
            false,
            (worker, claim) ->
                worker
                    .samples()
                    .sample(new SampleClient.Request(receipt, graph, epoch, number, order, claim))),
        order);
  }

  @Override
  public void close() {
    fleet.close();
    connections.close();
  }
}
