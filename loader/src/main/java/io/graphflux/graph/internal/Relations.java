package io.graphflux.graph.internal;

import io.graphflux.graph.GraphInfo;
import io.graphflux.graph.Relation;
import io.graphflux.graph.TypeInfo;
import io.graphflux.internal.Messages;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** Finds relations by what users call them, and tells which one is another's reverse. */
public final class Relations {
  private static final String REVERSED = "rev_";

  private Relations() {}

  /** A relation by its full text, or by its name alone where only one has it. */
  public static Relation named(GraphInfo graph, String text) {
    Set<Relation> all = graph.relations().keySet();
    List<Relation> fitting = all.stream().filter(each -> each.toString().equals(text)).toList();
    if (fitting.isEmpty()) {
      fitting = all.stream().filter(each -> each.name().equals(text)).toList();
    }
    if (fitting.size() != 1) {
      throw new IllegalArgumentException(
          (fitting.isEmpty() ? "There is no relation " : "More than one relation is called ")
              + Messages.quote(text)
              + ". There are: "
              + Messages.list(fitting.isEmpty() ? all : fitting)
              + ".");
    }
    return fitting.get(0);
  }

  /** What a relation's edges are called once they are turned round. Within one type, the same. */
  public static Relation turned(Relation relation) {
    return relation.source().equals(relation.destination()) ? relation : opposite(relation);
  }

  /**
   * The relation that holds a relation's edges the other way round: the one whose name differs by
   * {@code rev_}; else, within one type, itself; else the only one that runs the other way with as
   * many edges, if neither could be paired otherwise.
   */
  public static Optional<Relation> reverse(GraphInfo graph, Relation relation) {
    if (graph.relations().containsKey(opposite(relation))) {
      return Optional.of(opposite(relation));
    }
    if (relation.source().equals(relation.destination())) {
      return Optional.of(relation);
    }
    return onlyMatch(graph, relation).filter(other -> onlyMatch(graph, other).isPresent());
  }

  /** The reverse that a user named, which must run the other way. */
  public static Relation reverse(GraphInfo graph, Relation relation, String text) {
    Relation reverse = named(graph, text);
    if (!runsOpposite(relation, reverse)) {
      throw new IllegalArgumentException(
          "The reverse of "
              + relation
              + " runs from "
              + relation.destination()
              + " to "
              + relation.source()
              + ", unlike "
              + reverse
              + ".");
    }
    return reverse;
  }

  private static Optional<Relation> onlyMatch(GraphInfo graph, Relation relation) {
    Map<Relation, TypeInfo> all = graph.relations();
    long count = Messages.named(all, relation, "relation").count();
    List<Relation> matches =
        all.entrySet().stream()
            .filter(other -> other.getValue().count() == count)
            .map(Map.Entry::getKey)
            .filter(other -> runsOpposite(relation, other) && !all.containsKey(opposite(other)))
            .toList();
    return matches.size() == 1 ? Optional.of(matches.get(0)) : Optional.empty();
  }

  public static boolean runsOpposite(Relation one, Relation other) {
    return one.source().equals(other.destination()) && one.destination().equals(other.source());
  }

  /** The relation that runs the other way, and whose name differs by {@code rev_}. */
  public static Relation opposite(Relation relation) {
    String name = relation.name();
    boolean isReversed = name.startsWith(REVERSED) && !name.equals(REVERSED);
    return new Relation(
        relation.destination(),
        isReversed ? name.substring(REVERSED.length()) : REVERSED + name,
        relation.source());
  }
}
