package io.graphflux.graph.internal;

/** What a relation's edges connect. The hash is of the edges, whatever their layout. */
public record Adjacency(long hash, Compressed csc) {
  public long edgeCount() {
    return csc.neighbors().count();
  }
}
