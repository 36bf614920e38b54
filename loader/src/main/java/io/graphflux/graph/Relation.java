package io.graphflux.graph;

import io.graphflux.graph.internal.Names;
import io.graphflux.internal.Messages;

/**
 * A kind of edge, from nodes of one type to nodes of another or the same. It is written {@code
 * source:name:destination}; the name may hold colons, and a node type may not.
 */
public record Relation(String source, String name, String destination) {
  /** The only relation of a homogeneous graph, {@code node:edge:node}. */
  public static final Relation DEFAULT =
      new Relation(Graph.DEFAULT_TYPE, "edge", Graph.DEFAULT_TYPE);

  public Relation {
    Names.checkNodeType(source);
    Names.check("relation", name);
    Names.checkNodeType(destination);
  }

  /** Reads {@code source:name:destination}, as {@link #toString} writes it. */
  public static Relation parse(String text) {
    int first = text.indexOf(':');
    int last = text.lastIndexOf(':');
    if (first == last) {
      throw new IllegalArgumentException(
          "A relation is written SOURCE:NAME:DESTINATION, unlike " + Messages.quote(text) + ".");
    }
    return new Relation(
        text.substring(0, first), text.substring(first + 1, last), text.substring(last + 1));
  }

  @Override
  public String toString() {
    return source + ":" + name + ":" + destination;
  }
}
