package io.graphflux.transport.internal;

import io.graphflux.graph.GraphInfo;
import io.graphflux.memory.internal.Reservation;
import io.graphflux.sample.Plan;
import io.graphflux.sample.internal.SampleBlock;
import io.graphflux.sample.internal.SampleSchema;
import io.graphflux.stream.internal.OpenSource;
import io.netty.handler.codec.http.HttpResponseStatus;
import java.time.Duration;
import java.util.List;
import reactor.core.publisher.Mono;

/** A plan that workers have accepted, pinned to their versions of the graph and the sampler. */
public final class RemoteSource implements OpenSource {
  /** How soon to ask again a worker whose memory was full. */
  private static final Duration PAUSE = Duration.ofMillis(50);

  /** A worker that is full for this many timeouts counts as failed. */
  private static final int TIMEOUTS_WHILE_FULL = 3;

  /** A worker with many clients may forget a plan again before the request that follows it. */
  private static final int MOST_RESENDS = 3;

  private final WorkerGroup workers;
  private final PlanSender sender;
  private final GraphInfo graph;
  private final PlanReceipt receipt;
  private final int parallelism;

  public RemoteSource(WorkerGroup workers, Plan plan) {
    this.workers = workers;
    sender = new PlanSender(plan);
    graph = workers.commonGraph();
    List<PlanReceipt> receipts =
        workers.askAll(worker -> sender.send(worker, graph.version(), null));
    receipt = receipts.get(0);
    parallelism = receipts.stream().mapToInt(PlanReceipt::threads).sum();
  }

  @Override
  public GraphInfo graph() {
    return graph;
  }

  @Override
  public SampleSchema schema() {
    return receipt.schema();
  }

  @Override
  public long batchCount() {
    return receipt.batches();
  }

  @Override
  public List<String> notices() {
    return receipt.notices();
  }

  @Override
  public int parallelism() {
    return parallelism;
  }

  /** Each request names the version, so a worker that loses it says so itself. */
  @Override
  public void checkGraph() {}

  @Override
  public Mono<SampleBlock> sample(long epoch, long number, Reservation reservation) {
    return workers.askOne(
        worker -> {
          long start = System.nanoTime();
          Duration patience = workers.timeout().multipliedBy(TIMEOUTS_WHILE_FULL);
          return worker
              .sample(receipt, epoch, number, reservation)
              .retryWhen(
                  Refusal.retry(HttpResponseStatus.NOT_FOUND, MOST_RESENDS)
                      .doBeforeRetryAsync(signal -> sender.sendAgain(worker, receipt)))
              .retryWhen(
                  Refusal.retry(HttpResponseStatus.SERVICE_UNAVAILABLE, Long.MAX_VALUE)
                      .modifyErrorFilter(
                          isFull ->
                              isFull.and(
                                  failure ->
                                      Duration.ofNanos(System.nanoTime() - start)
                                              .compareTo(patience)
                                          < 0))
                      .doBeforeRetryAsync(signal -> Mono.delay(PAUSE).then()));
        });
  }

  @Override
  public void close() {
    workers.close();
  }
}
