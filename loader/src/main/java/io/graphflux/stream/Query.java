package io.graphflux.stream;

import static java.util.Objects.requireNonNull;

import io.graphflux.live.Event;
import io.graphflux.stream.internal.source.QueryData;
import java.time.Instant;
import java.util.Arrays;
import java.util.List;

/**
 * The seeds of one {@link OnDemand} batch, by key. Immutable: each method gives a new query. Equal
 * queries give equal batches on one version of a graph.
 */
public final class Query {
  private final QueryData data;

  private Query(QueryData data) {
    this.data = data;
  }

  /** The seeds of a node plan. */
  public static Query nodes(String... keys) {
    return nodes(List.of(keys));
  }

  public static Query nodes(List<String> keys) {
    return new Query(QueryData.of(keys, null));
  }

  /** One seed of a link plan. */
  public static Query link(String source, String destination) {
    return links(List.of(source), List.of(destination));
  }

  /**
   * The seeds of a link plan: link i runs from {@code sources.get(i)} to {@code
   * destinations.get(i)}.
   */
  public static Query links(List<String> sources, List<String> destinations) {
    return new Query(QueryData.of(sources, requireNonNull(destinations)));
  }

  /** For a plan with a time: one time for all seeds, or one for each, in the graph's unit. */
  public Query time(long... times) {
    return new Query(data.withTimes(Arrays.stream(times).boxed().toList(), false));
  }

  /** As {@link #time(long...)}, for a graph whose times are dates. They are cut to microseconds. */
  public Query time(Instant... times) {
    return new Query(data.withTimes(Arrays.stream(times).map(QueryData::micros).toList(), true));
  }

  /**
   * Samples this commit of a live graph. By default it is the source's, or else the latest of the
   * worker that answers. A replica may lag, so name a commit if queries must not go back in time.
   */
  public Query commit(long commit) {
    return new Query(data.withCommit(commit));
  }

  /** Picks other neighbours and negatives; 0 by default. It is also the batch's number. */
  public Query draw(long key) {
    return new Query(data.withDraw(key));
  }

  /** Adds node and edge events, which are sampled as if they were committed, and are not stored. */
  public Query events(Event... events) {
    return events(List.of(events));
  }

  public Query events(List<Event> events) {
    return new Query(data.withMoreEvents(events));
  }

  /**
   * Takes an unknown key as a node with no edges, where it is otherwise an {@link
   * IllegalArgumentException}. The batch's seeds then have the field {@code known}, which is false
   * for a seed with such a key.
   */
  public Query isolateUnknown() {
    return new Query(data.isolating());
  }

  QueryData data() {
    return data;
  }
}
