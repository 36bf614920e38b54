package io.graphflux.transport.internal.client;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import io.graphflux.internal.Json;
import io.graphflux.sample.Plan;
import io.graphflux.sample.internal.block.SampleBlock;
import io.graphflux.stream.internal.source.Answer;
import io.graphflux.stream.internal.source.BatchSource;
import io.graphflux.stream.internal.source.FeedState;
import io.graphflux.stream.internal.source.Requester;
import io.graphflux.stream.internal.source.Thinning;
import io.graphflux.transport.internal.wire.GraphReport;
import io.graphflux.transport.internal.wire.PlanReceipt;
import io.graphflux.transport.internal.wire.Protocol;
import io.graphflux.transport.internal.wire.Refusal;
import java.net.URLEncoder;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.UnaryOperator;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

/** The recorded batches of a live graph, from whichever of its workers has them. */
public final class RemoteFeed {
  private RemoteFeed() {}

  public static BatchSource.Feed open(Connections connections, Flux<List<Endpoint>> workers) {
    List<WorkerClient> first = connections.first(workers);
    Connections.Poll<GraphReport> graphs = connections.askForGraphs(first);
    String pins = WorkerClient.since(graphs.chosen().version());
    Admission admission = worker -> worker.get(Protocol.FEED + pins).map(PlanReceipt::threads);
    Connections.Poll<Integer> threads =
        connections.poll(graphs.agreeing().keySet(), admission::join, count -> "", "");
    Roster roster = new Roster(connections, admission);
    roster.addAll(first, graphs, threads, count -> count, true);
    WorkerPool pool = new WorkerPool(roster, connections.settings(), workers, false);
    WorkerRequest<FeedState> state =
        new WorkerRequest<>(
            "the feed's state",
            false,
            (worker, claim) -> worker.get(Protocol.FEED + pins).map(RemoteFeed::readState));
    AtomicReference<Seen> last = new AtomicReference<>(new Seen(-1, pins));
    return new BatchSource.Feed(
        new RemoteBatches<>(
            connections,
            pool,
            () -> RemoteBatches.latest(pool),
            (batch, requester) -> {
              Seen seen = requireNonNull(last.get());
              String since = batch.number() > seen.number ? seen.pins : pins;
              return pool.fetch(
                      request(since, batch.number(), batch.thinning(), requester), requester)
                  .doOnNext(answer -> last.accumulateAndGet(Seen.of(batch, answer), Seen::later))
                  .onErrorMap(Refusal::asLocal);
            }),
        Mono.defer(() -> pool.fetch(state)).onErrorMap(Refusal::asLocal),
        number ->
            pool.fetch(
                    new WorkerRequest<>(
                        "the plan of batch " + number,
                        false,
                        (worker, claim) ->
                            worker
                                .get(Protocol.FEED_PLANS + number + pins)
                                .map(json -> Plan.fromJson(json.node().toString()))))
                .onErrorMap(Refusal::asLocal));
  }

  /** A later batch must come from a store that has this one's version, unlike a restored one. */
  private record Seen(long number, String pins) {
    static Seen of(BatchSource.Recorded batch, Answer answer) {
      return new Seen(batch.number(), WorkerClient.since(answer.graphVersion()));
    }

    Seen later(Seen other) {
      return other.number > number ? other : this;
    }
  }

  private static FeedState readState(Json json) {
    return new FeedState(
        json.get("batches").count(Long.MAX_VALUE),
        json.get("oldest").count(Long.MAX_VALUE),
        json.get("seeds").count(Long.MAX_VALUE));
  }

  private static WorkerRequest<Answer> request(
      String pins, long number, Thinning thinning, Requester requester) {
    String column = thinning.column();
    String uri =
        Protocol.FEED_BATCHES
            + number
            + pins
            + "&keep="
            + thinning.keep()
            + (column == null
                ? ""
                : "&spare_column="
                    + URLEncoder.encode(column, UTF_8)
                    + "&spare="
                    + thinning.spared().stream().map(String::valueOf).collect(joining(",")));
    return new WorkerRequest<>(
        "batch " + number,
        true,
        (worker, claim) ->
            worker
                .samples()
                .sampleWithSchema(uri, null, number, requester, claim, RemoteFeed::read));
  }

  private static Answer read(SampleBlock block, UnaryOperator<String> headers) {
    long[] seeds = numbers(headers.apply(Protocol.SEEDS_HEADER), 2);
    long[] state = numbers(headers.apply(Protocol.FEED_HEADER), 3);
    return new Answer(
        block,
        headers.apply(Protocol.GRAPH_HEADER),
        new Answer.InFeed(
            seeds[0], Math.toIntExact(seeds[1]), new FeedState(state[0], state[1], state[2])));
  }

  private static long[] numbers(String header, int count) {
    long[] numbers =
        Arrays.stream(header.split(",", -1))
            .mapToLong(text -> Protocol.number("count", text))
            .toArray();
    if (numbers.length < count) {
      throw new IllegalArgumentException("a header lacks a count");
    }
    return numbers;
  }
}
