package io.graphflux.live;

import static java.util.Objects.requireNonNull;

import io.graphflux.internal.Internal;
import io.graphflux.live.internal.event.Cells;
import io.graphflux.live.internal.event.EventData;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Something that happened to a graph. Nodes are named by key. Immutable: each method gives a new
 * event, and whether it fits the graph is checked when it is committed.
 *
 * <p>A new edge is in no split, so on a store with edge splits only {@code Plan.visible("all")}
 * shows it. Where node ids are the keys, a new key is a number, and adds every id up to it.
 */
public final class Event {
  private final EventData data;

  @Internal
  public Event(EventData data) {
    this.data = data;
  }

  /** Adds a node, or if the key is known, updates the columns that it is given. */
  public static Event node(String key) {
    return of(EventData.Kind.NODE, key, null);
  }

  /**
   * Adds an edge, and a node for each new key. Such a node takes the edge's {@code time} and its
   * dates, where it has columns of those names. The edge must be given its {@code time}, and any
   * column of dates that its relation had from the start. It may arrive late: temporal plans go by
   * the column, and not by the commit.
   */
  public static Event edge(String source, String destination) {
    return of(EventData.Kind.EDGE, source, requireNonNull(destination));
  }

  /** Removes every edge from one node to another, or those that {@link #where} picks. */
  public static Event remove(String source, String destination) {
    return of(EventData.Kind.REMOVE, source, requireNonNull(destination));
  }

  /** Updates the columns of the latest edge from one node to another. */
  public static Event update(String source, String destination) {
    return of(EventData.Kind.UPDATE, source, requireNonNull(destination));
  }

  /**
   * Removes a node and all its edges from later versions. Earlier versions keep them, until {@link
   * LiveGraph#erase}. A deleted node is no seed and no negative. Its id is never reused, and a
   * later event with its key adds a new node, unless ids are the keys.
   */
  public static Event delete(String key) {
    return of(EventData.Kind.DELETE, key, null);
  }

  /**
   * Events that a feeder takes whole or rejects whole, in this order and in one commit. They count
   * one by one, so a group that is larger than a commit or a batch makes a larger one.
   */
  public static Event group(List<Event> events) {
    return new Event(EventData.group(events.stream().map(Event::data).toList()));
  }

  /** As {@link #group(List)}. */
  public static Event group(Event... events) {
    return group(List.of(events));
  }

  /**
   * A feeder's label for a node, which is sampled as the graph was when the node came. With a value
   * in a temporal plan's time column, it is sampled as of its own arrival and that time.
   */
  public static Event label(String key) {
    return of(EventData.Kind.LABEL, key, null);
  }

  /** A feeder's label for the latest edge from one node to another, sampled as before that edge. */
  public static Event label(String source, String destination) {
    return of(EventData.Kind.LABEL, source, requireNonNull(destination));
  }

  private static Event of(EventData.Kind kind, String key, @Nullable String destination) {
    return new Event(
        new EventData(
            kind, null, requireNonNull(key), destination, Cells.NONE, Cells.NONE, false, null));
  }

  /**
   * Names the node type or relation, which is needed only where the graph has several. If the graph
   * had only one before {@link LiveGraph#alter} added more, an event with no type still means that
   * one.
   */
  public Event type(String name) {
    return new Event(data.withType(name));
  }

  /**
   * Gives a column's value: a number, a boolean, text, an {@link java.time.Instant}, or for a
   * vector a list or an array of numbers, which must not change afterwards. Text is read as the
   * column's type. A value that is not given is 0 in a vector of floats, and else NaN, -1, 0 or
   * empty.
   */
  public Event with(String column, Object value) {
    return new Event(data.withValues(data.values().plus(column, value)));
  }

  /**
   * Names only edges that have this value in a column, or this {@code e_id}. A node's label may
   * name the {@code commit} that it is to be sampled at.
   */
  public Event where(String column, Object value) {
    return new Event(data.withFilter(data.filter().plus(column, value)));
  }

  /** Does the same to the edge the other way round, in the relation's reverse. */
  public Event bothWays() {
    return new Event(data.withBothWays());
  }

  /**
   * Tells where it was read. Its commit keeps the offset, so a reader goes on after the source's
   * entry in {@link LiveGraph#offsets} and no event counts twice.
   */
  public Event from(String source, long offset) {
    return new Event(data.withOrigin(new EventData.Origin(source, offset, null)));
  }

  @Internal
  public EventData data() {
    return data;
  }

  @Override
  public String toString() {
    return data.toString();
  }
}
