package io.graphflux.draw.internal;

/** A column of a graph, by name. */
public record ColumnRef(Part part, String name) {}
