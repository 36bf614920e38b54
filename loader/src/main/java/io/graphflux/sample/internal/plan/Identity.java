package io.graphflux.sample.internal.plan;

/**
 * What fixes a stream's batches.
 *
 * @param plan the plan's id
 * @param reads a hash of only those parts of the graph that the plan reads
 */
public record Identity(String plan, String reads, int sampler) {}
