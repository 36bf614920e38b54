package io.graphflux.sample.internal.plan;

/**
 * Identifies a stream's batches, so that a position resumes only the same stream.
 *
 * @param plan the plan's id
 * @param reads a hash of only those parts of the graph that the plan reads
 */
public record Identity(String plan, String reads, int sampler) {}
