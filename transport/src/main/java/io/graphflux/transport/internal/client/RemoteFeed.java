package io.graphflux.transport.internal.client;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import io.graphflux.feature.GraphFeatures;
import io.graphflux.internal.Json;
import io.graphflux.sample.internal.block.SampleBlock;
import io.graphflux.stream.internal.source.FeedSample;
import io.graphflux.stream.internal.source.FeedSource;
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
import java.util.OptionalLong;
import java.util.function.UnaryOperator;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

/** The recorded batches of a live graph, from whichever of its workers has them. */
public final class RemoteFeed implements FeedSource {
  private final Connections connections;
  private final String pins;
  private final WorkerPool fleet;

  public RemoteFeed(Connections connections, Flux<List<Endpoint>> workers) {
    this.connections = connections;
    List<WorkerClient> first = connections.first(workers);
    Connections.Poll<GraphReport> graphs = connections.askForGraphs(first);
    pins = WorkerClient.since(graphs.chosen().version());
    Admission admission = worker -> worker.get(Protocol.FEED + pins).map(PlanReceipt::threads);
    Connections.Poll<Integer> threads =
        connections.poll(graphs.agreeing().keySet(), admission::join, count -> "", "");
    Roster roster = new Roster(connections, admission);
    roster.addAll(first, graphs, threads, count -> count);
    fleet = new WorkerPool(roster, connections.settings(), workers, false);
  }

  @Override
  public Mono<FeedState> state() {
    return fleet
        .fetch(
            new WorkerRequest<>(
                "the feed's state",
                false,
                (worker, claim) -> worker.get(Protocol.FEED + pins).map(RemoteFeed::readState)))
        .onErrorMap(Refusal::asLocal);
  }

  private static FeedState readState(Json json) {
    return new FeedState(
        json.get("batches").count(Long.MAX_VALUE),
        json.get("oldest").count(Long.MAX_VALUE),
        json.get("seeds").count(Long.MAX_VALUE));
  }

  @Override
  public Mono<FeedSample> sample(long number, Thinning thinning, Requester order) {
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
    WorkerRequest<FeedSample> errand =
        new WorkerRequest<>(
            "batch " + number,
            true,
            (worker, claim) ->
                worker
                    .samples()
                    .sampleWithSchema(uri, null, number, order, claim, RemoteFeed::read));
    return fleet.fetch(errand, order).onErrorMap(Refusal::asLocal);
  }

  private static FeedSample read(SampleBlock block, UnaryOperator<String> headers) {
    long[] seeds = numbers(headers.apply(Protocol.SEEDS_HEADER), 2);
    long[] state = numbers(headers.apply(Protocol.FEED_HEADER), 3);
    return new FeedSample(
        block,
        headers.apply(Protocol.GRAPH_HEADER),
        seeds[0],
        Math.toIntExact(seeds[1]),
        new FeedState(state[0], state[1], state[2]));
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

  @Override
  public GraphFeatures features() {
    WorkerRequest<GraphReport> latest =
        new WorkerRequest<>(
            "the graph's description",
            false,
            (worker, claim) -> worker.graph(OptionalLong.empty()));
    return RemoteFeatures.of(fleet, requireNonNull(fleet.fetch(latest).block()).info());
  }

  @Override
  public int parallelism() {
    return fleet.threads();
  }

  @Override
  public void close() {
    fleet.close();
    connections.close();
  }
}
