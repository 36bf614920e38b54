package io.graphflux.sample.internal;

import java.util.List;

/** A plan's seed list. */
public sealed interface Seeds {
  /** The nodes of a split, or all of them. */
  record Named(String split) implements Seeds {}

  /** Nodes by id. */
  record Ids(List<Integer> ids) implements Seeds {}

  /** Nodes by key. */
  record Keys(List<String> keys) implements Seeds {}
}
