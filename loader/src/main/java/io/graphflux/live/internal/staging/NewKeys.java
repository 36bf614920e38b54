package io.graphflux.live.internal.staging;

import io.graphflux.frame.ElementType;
import io.graphflux.graph.internal.NodeSet;
import io.graphflux.internal.Messages;
import io.graphflux.live.internal.event.CellCodec;
import io.graphflux.live.internal.overlay.NodeTable;
import org.jspecify.annotations.Nullable;

/** Decides whether a node type can gain a key. */
final class NewKeys {
  /**
   * A type whose keys are its ids gains every id up to a new one, but no more than this at once.
   */
  private static final int MOST_SKIPPED_IDS = 1 << 16;

  private NewKeys() {}

  /**
   * Throws unless it can.
   *
   * @param next the id that is given out next
   * @param codec that of the column of keys, or null where ids are the keys
   */
  static void check(NodeTable nodes, String key, long next, @Nullable CellCodec codec) {
    if (next + MOST_SKIPPED_IDS >= NodeSet.MOST_NODES) {
      throw new IllegalArgumentException(
          "Node type " + Messages.quote(nodes.type) + " is full: its ids are int32.");
    }
    if (codec == null && NodeSet.idOf(key, next + MOST_SKIPPED_IDS) < next) {
      throw new IllegalArgumentException(
          "The keys of node type "
              + Messages.quote(nodes.type)
              + " are its ids, so a new one is a number from "
              + next
              + " to "
              + (next + MOST_SKIPPED_IDS - 1)
              + ", unlike "
              + Messages.quote(key)
              + ".");
    }
    if (codec != null && (key.isEmpty() || !key.equals(codec.asKey(key)))) {
      throw new IllegalArgumentException(
          "A key of node type "
              + Messages.quote(nodes.type)
              + " is "
              + (codec.type().element() == ElementType.TEXT
                  ? "text that is not empty"
                  : "a whole number in plain digits")
              + ", unlike "
              + Messages.quote(key)
              + ".");
    }
  }
}
