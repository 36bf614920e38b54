package io.graphflux.graph.internal;

import io.graphflux.internal.Messages;
import java.util.Set;

/**
 * The reserved names of columns, splits and batch fields, and the checks of names that users give.
 */
public final class Names {
  public static final String KEY = "key";
  public static final String FEATURES = "x";
  public static final String EDGE_FEATURES = "edge_attr";
  public static final String LABEL = "y";

  public static final String TRAIN = "train";
  public static final String VAL = "val";
  public static final String TEST = "test";
  public static final String ALL = "all";

  /** In a live store, the split that lists a type's deleted nodes, whose keys are not indexed. */
  public static final String DELETED = "graphflux.deleted";

  public static final String NODE_ID = "n_id";
  public static final String EDGE_ID = "e_id";
  public static final String EDGE_INDEX = "edge_index";
  public static final String INPUT_ID = "input_id";
  public static final String BATCH_SIZE = "batch_size";
  public static final String NUM_SAMPLED_NODES = "num_sampled_nodes";
  public static final String NUM_SAMPLED_EDGES = "num_sampled_edges";
  public static final String SEED_TIME = "seed_time";
  public static final String BATCH = "batch";
  public static final String PTR = "ptr";
  public static final String EDGE_LABEL_INDEX = "edge_label_index";
  public static final String EDGE_LABEL = "edge_label";
  public static final String SRC_INDEX = "src_index";
  public static final String DST_POS_INDEX = "dst_pos_index";
  public static final String DST_NEG_INDEX = "dst_neg_index";

  /** Fields of seeds. A graph may have columns of these names, but not gather them beside these. */
  public static final String GRAPH_ID = "g_id";

  public static final String NEGATIVE_VALID = "negative_valid";

  /** PyG's names for the fields of a batch, which a column would hide. */
  private static final Set<String> BATCH_FIELDS =
      Set.of(
          NODE_ID,
          EDGE_ID,
          EDGE_INDEX,
          INPUT_ID,
          BATCH_SIZE,
          NUM_SAMPLED_NODES,
          NUM_SAMPLED_EDGES,
          SEED_TIME,
          BATCH,
          PTR,
          EDGE_LABEL_INDEX,
          EDGE_LABEL,
          SRC_INDEX,
          DST_POS_INDEX,
          DST_NEG_INDEX);

  private static final int LONGEST = 1024;

  private Names() {}

  public static boolean isBatchField(String name) {
    return BATCH_FIELDS.contains(name);
  }

  public static void check(String kind, String name) {
    if (name.isEmpty()
        || name.length() > LONGEST
        || name.chars().anyMatch(Character::isISOControl)) {
      throw new IllegalArgumentException(
          "A "
              + kind
              + "'s name has 1 to "
              + LONGEST
              + " printable characters, unlike "
              + Messages.quote(name)
              + ".");
    }
  }

  public static void checkNodeType(String name) {
    check("node type", name);
    if (name.contains(":")) {
      throw new IllegalArgumentException(
          "A node type's name has no colon, unlike " + Messages.quote(name) + ".");
    }
  }

  public static void checkColumn(String name) {
    check("column", name);
    if (isBatchField(name)) {
      throw new IllegalArgumentException(
          "A batch has a field "
              + Messages.quote(name)
              + " of its own. Give the column another name.");
    }
  }

  public static void checkSplit(String name) {
    check("split", name);
    if (name.equals(ALL)) {
      throw new IllegalArgumentException("\"all\" means every node. Give the split another name.");
    }
  }
}
