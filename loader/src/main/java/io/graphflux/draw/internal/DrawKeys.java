package io.graphflux.draw.internal;

import io.graphflux.graph.Relation;
import io.graphflux.internal.Mix;

/**
 * Derives the keys of all random draws. A node's draw depends on its key alone, never on a running
 * generator, so it is the same on any thread, worker or shard.
 */
public final class DrawKeys {
  /** Rises whenever the same keys would draw other edges. */
  public static final int SAMPLER_VERSION = 1;

  private static final long DOMAIN = Mix.with(0, "draws");

  private DrawKeys() {}

  public static long ofEpoch(long seed, long epoch) {
    return Mix.with(Mix.at(Mix.at(DOMAIN, seed), epoch), "epoch");
  }

  public static long ofBatch(long seed, long epoch, long number) {
    return Mix.at(Mix.at(Mix.at(DOMAIN, seed), epoch), number);
  }

  /** The key of one relation in a hop, whose own key is {@code Mix.at(batchKey, hop)}. */
  public static long ofRelation(long hopKey, Relation relation) {
    return Mix.with(hopKey, relation.toString());
  }

  public static long ofNode(long hopKey, int nodeId) {
    return Mix.at(hopKey, nodeId);
  }

  /** The key of one seed's own copy of a node, in a disjoint batch. */
  public static long ofCopy(long nodeKey, int seedRow) {
    return Mix.at(nodeKey, seedRow);
  }

  /**
   * The key that all relations share whose neighbours are of one type. No relation has this name.
   */
  public static long ofSharedHop(long hopKey, String neighborType) {
    return Mix.with(hopKey, neighborType);
  }

  /** What stands for the batch's key in the negatives of a plan's n-th relation of links. */
  public static long ofLinks(long batchKey, int nth) {
    return nth == 0 ? batchKey : Mix.at(Mix.at(batchKey, -3), nth);
  }

  public static long ofNegative(long batchKey, int seedRow, int negative) {
    return Mix.at(Mix.at(Mix.at(batchKey, -2), seedRow), negative);
  }
}
