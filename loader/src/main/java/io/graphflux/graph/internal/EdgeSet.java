package io.graphflux.graph.internal;

import io.graphflux.frame.Frame;

/** The edges of one relation: their columns, by edge id, and what they connect. */
public record EdgeSet(Frame columns, Adjacency adjacency) {}
