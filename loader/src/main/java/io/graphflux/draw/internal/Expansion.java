package io.graphflux.draw.internal;

/** The arguments of one {@link Neighborhoods#draw}. */
public record Expansion(Neighborhoods edges, Hop hop, Frontier frontier, Draws into) {}
