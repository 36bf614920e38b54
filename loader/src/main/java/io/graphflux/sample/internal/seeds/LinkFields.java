package io.graphflux.sample.internal.seeds;

import io.graphflux.draw.internal.Content;
import io.graphflux.frame.Column;
import io.graphflux.frame.ColumnType;
import io.graphflux.frame.ElementType;
import io.graphflux.graph.Relation;
import io.graphflux.graph.internal.Names;
import io.graphflux.graph.internal.Relations;
import io.graphflux.internal.Setting;
import io.graphflux.memory.internal.IntList;
import io.graphflux.memory.internal.LongList;
import io.graphflux.memory.internal.RowIds;
import io.graphflux.sample.Direction;
import io.graphflux.sample.NegativeMode;
import io.graphflux.sample.internal.block.Scope;
import io.graphflux.sample.internal.gather.Draft;
import io.graphflux.sample.internal.gather.Fields;
import io.graphflux.sample.internal.plan.PlanKey;
import io.graphflux.sample.internal.plan.PlanSpec;
import io.graphflux.sample.internal.plan.SeedTable;
import java.util.Arrays;
import java.util.Optional;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Writes a link batch's {@code edge_label_index} and {@code edge_label}, or its triplet fields. */
final class LinkFields {
  private final Relation relation;
  private final boolean turned;
  private final boolean triplets;
  private final Negatives negatives;
  private final @Nullable Column givenLabels;

  LinkFields(PlanSpec plan, Relation relation, Negatives negatives, @Nullable Column givenLabels) {
    this.relation = relation;
    this.negatives = negatives;
    this.givenLabels = givenLabels;
    turned = plan.get(PlanKey.DIRECTION) == Direction.OUT;
    triplets = plan.get(PlanKey.NEGATIVE_MODE) == NegativeMode.TRIPLET;
    if (triplets && negatives.perLink() == 0) {
      throw PlanKey.NEGATIVE_MODE.refuse(
          "Triplets need " + Setting.NEGATIVES + ", or a seed table with a column dst_neg.");
    }
    if (givenLabels != null && negatives.perLink() > 0) {
      throw PlanKey.SEED_TABLE.refuse(
          "With "
              + (negatives.areDrawn() ? Setting.NEGATIVES : "negatives in " + SeedTable.NEGATIVES)
              + ", edge_label is made for you. Give the table's edge_label another name, and find"
              + " it among the seeds.");
    }
  }

  /** That of {@code negative_valid}, if there is one. */
  Optional<ColumnType> validType() {
    return Optional.of(perLink(ElementType.BOOL)).filter(type -> negatives.areDrawn());
  }

  void addTo(Fields fields) {
    if (triplets) {
      fields.add(Scope.NODE_TYPE, relation.source(), Names.SRC_INDEX, Fields.INT32);
      fields.add(Scope.NODE_TYPE, relation.destination(), Names.DST_POS_INDEX, Fields.INT32);
      fields.add(
          Scope.NODE_TYPE, relation.destination(), Names.DST_NEG_INDEX, perLink(ElementType.INT32));
    } else {
      fields.add(Scope.RELATION, owner(), Names.EDGE_LABEL_INDEX, Fields.INT32);
      fields.add(
          Scope.RELATION,
          owner(),
          Names.EDGE_LABEL,
          givenLabels == null ? ColumnType.of(ElementType.FLOAT32) : givenLabels.type());
    }
  }

  /** Takes local indices, also for the negatives. */
  void put(long[] positions, int[] sources, int[] positives, Negatives.Drawn drawn, Draft draft) {
    int[] negative = drawn.nodeIds();
    byte[] valid = drawn.valid();
    int width = negatives.perLink();
    if (triplets) {
      draft.put(Scope.NODE_TYPE, relation.source(), Names.SRC_INDEX, Content.of(sources));
      draft.put(
          Scope.NODE_TYPE, relation.destination(), Names.DST_POS_INDEX, Content.of(positives));
      draft.put(
          Scope.NODE_TYPE,
          relation.destination(),
          Names.DST_NEG_INDEX,
          Content.of(negative).inRowsOf(width));
      return;
    }
    int[] repeated =
        drawn.sources() != null
            ? drawn.sources()
            : IntStream.range(0, negative.length).map(i -> sources[i / width]).toArray();
    draft.put(
        Scope.RELATION,
        owner(),
        Names.EDGE_LABEL_INDEX,
        turned
            ? joined(positives, negative, sources, repeated)
            : joined(sources, repeated, positives, negative));
    draft.put(
        Scope.RELATION,
        owner(),
        Names.EDGE_LABEL,
        givenLabels == null
            ? labels(sources.length, valid)
            : Content.taken(givenLabels, new LongList(positions)));
  }

  private static Content joined(int[]... parts) {
    return Content.of(Arrays.stream(parts).map(IntList::new).toArray(RowIds[]::new));
  }

  private static Content labels(int links, byte[] valid) {
    float[] labels = new float[links + valid.length];
    Arrays.fill(labels, 0, links, 1);
    for (int i = 0; i < valid.length; i++) {
      labels[links + i] = valid[i] - 1;
    }
    return Content.of(labels);
  }

  private String owner() {
    return (turned ? Relations.turned(relation) : relation).toString();
  }

  private ColumnType perLink(ElementType element) {
    return negatives.perLink() == 1
        ? ColumnType.of(element)
        : ColumnType.of(element, negatives.perLink());
  }
}
