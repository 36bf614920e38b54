package io.graphflux.files.internal;

import io.graphflux.frame.Column;
import io.graphflux.frame.ElementType;
import io.graphflux.graph.Graph;
import io.graphflux.graph.Relation;
import io.graphflux.graph.internal.KeyIndex;
import io.graphflux.internal.Messages;
import io.graphflux.internal.Mix;
import io.graphflux.memory.internal.Rows;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.LongUnaryOperator;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** Drops self-loops and adds reverse edges, in scratch files whatever the number of edges. */
public record EdgeEdits(Scratch scratch, Consumer<String> notices) {
  private static final String REVERSE = "rev_";

  /** The relations that are changed or new. */
  Map<Relation, EdgeTable> apply(
      Graph graph, boolean dropSelfLoops, Predicate<Relation> addReverses) {
    Map<Relation, EdgeTable> edited = new LinkedHashMap<>();
    for (Relation relation : graph.edgeSets().keySet()) {
      if (relation.source().equals(relation.destination())) {
        if (dropSelfLoops) {
          edited.put(relation, withoutSelfLoops(relation, EdgeTable.of(graph, relation)));
        }
        if (addReverses.test(relation)) {
          edited.compute(
              relation,
              (same, edges) ->
                  withMissingReverses(
                      relation, edges == null ? EdgeTable.of(graph, relation) : edges));
        }
      } else if (addReverses.test(relation) && !graph.edgeSets().containsKey(reverseOf(relation))) {
        edited.put(reverseOf(relation), EdgeTable.of(graph, relation).reversed());
        notices.accept("Added the relation " + reverseOf(relation) + ".");
      }
    }
    return edited;
  }

  /** The prefix is taken off rather than doubled. */
  public static Relation reverseOf(Relation relation) {
    String name = relation.name();
    return new Relation(
        relation.destination(),
        name.startsWith(REVERSE) && name.length() > REVERSE.length()
            ? name.substring(REVERSE.length())
            : REVERSE + name,
        relation.source());
  }

  private EdgeTable withoutSelfLoops(Relation relation, EdgeTable edges) {
    Rows kept =
        edges.select(
            scratch,
            edge ->
                edges.sources().rows().integer(edge) != edges.destinations().rows().integer(edge));
    notices.accept(
        "Dropped "
            + Messages.count(edges.count() - kept.count())
            + " self-loops of "
            + relation
            + ".");
    return edges.take(scratch, kept.count(), kept::integer);
  }

  private EdgeTable withMissingReverses(Relation relation, EdgeTable edges) {
    EventSet events = new EventSet(edges, scratch);
    Rows lonely = edges.select(scratch, edge -> !events.hasReverseOf(edge));
    notices.accept(
        "Added " + Messages.count(lonely.count()) + " reverse edges to " + relation + ".");
    return edges.withReverses(scratch, lonely);
  }

  /**
   * A hash set of edges by their ends and marks. A slot is 0, or an edge's id plus one. The marks
   * tell a pair's edges apart: the first time column, and those in which arrays, that have no type
   * for times, give an edge's time or kind.
   */
  private static final class EventSet {
    private static final List<String> MARKS =
        List.of("edge_year", "edge_time", "edge_type", "edge_reltype");

    private final Rows sources;
    private final Rows destinations;
    private final LongUnaryOperator[] marks;
    private final Rows slots;

    EventSet(EdgeTable edges, Scratch scratch) {
      sources = edges.sources().rows();
      destinations = edges.destinations().rows();
      marks =
          Stream.concat(
                  edges.columns().values().stream()
                      .filter(column -> column.type().timeUnit().isPresent())
                      .limit(1),
                  MARKS.stream()
                      .flatMap(name -> Stream.ofNullable(edges.columns().get(name)))
                      .filter(column -> column.type().element() != ElementType.TEXT)
                      .filter(column -> column.type().width() == 1))
              .map(EventSet::bitsOf)
              .toArray(LongUnaryOperator[]::new);
      slots =
          Rows.allocate(
              scratch,
              KeyIndex.slotsFor(edges.count()),
              edges.count() < Integer.MAX_VALUE ? Integer.BYTES : Long.BYTES);
      for (long edge = 0; edge < edges.count(); edge++) {
        slots.putInteger(slotOf(sources.integer(edge), destinations.integer(edge), edge), edge + 1);
      }
    }

    boolean hasReverseOf(long edge) {
      return slots.integer(slotOf(destinations.integer(edge), sources.integer(edge), edge)) != 0;
    }

    /** The slot for these ends and the marks of the edge {@code like}. */
    private long slotOf(long source, long destination, long like) {
      long hash = Mix.at(source << Integer.SIZE | destination, 0);
      for (LongUnaryOperator mark : marks) {
        hash = Mix.at(hash, mark.applyAsLong(like));
      }
      long mask = slots.count() - 1;
      for (long slot = hash & mask; ; slot = (slot + 1) & mask) {
        long edge = slots.integer(slot) - 1;
        if (edge < 0
            || (sources.integer(edge) == source
                && destinations.integer(edge) == destination
                && haveSameMarks(edge, like))) {
          return slot;
        }
      }
    }

    private boolean haveSameMarks(long edge, long other) {
      for (LongUnaryOperator mark : marks) {
        if (mark.applyAsLong(edge) != mark.applyAsLong(other)) {
          return false;
        }
      }
      return true;
    }

    private static LongUnaryOperator bitsOf(Column mark) {
      return mark.type().rowBytes() >= Integer.BYTES
          ? mark.rows()::integer
          : edge -> Double.doubleToLongBits(mark.getDouble(edge));
    }
  }
}
