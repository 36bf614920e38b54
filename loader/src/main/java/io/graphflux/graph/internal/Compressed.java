package io.graphflux.graph.internal;

import io.graphflux.memory.internal.Rows;
import org.jspecify.annotations.Nullable;

/**
 * Edges grouped by one end. Node n owns the entries from {@code offsets[n]} up to {@code offsets[n
 * + 1]}, in edge-id order.
 *
 * @param offsets int64
 * @param neighbors int32, the other end of each entry
 * @param edgeIds int32 or int64; null where every entry's id is its position
 */
public record Compressed(Rows offsets, Rows neighbors, @Nullable Rows edgeIds) {}
