package io.graphflux.sample.internal.block;

import io.graphflux.frame.Column;
import io.graphflux.frame.ElementType;
import io.graphflux.graph.GraphInfo;
import io.graphflux.graph.Relation;
import io.graphflux.graph.internal.Names;
import io.graphflux.graph.internal.Part;
import io.graphflux.index.internal.ColumnKernels;
import io.graphflux.index.internal.Kernels;
import io.graphflux.internal.Messages;
import io.graphflux.memory.internal.Region;
import io.graphflux.memory.internal.Rows;
import io.graphflux.memory.internal.Texts;
import io.graphflux.sample.internal.plan.PlanKey;
import java.nio.IntBuffer;
import java.util.List;
import java.util.Map;

/**
 * Checks a sample that was made elsewhere, before native code follows its indices: every length,
 * every index against what it points into, and the order that its schema claims.
 */
public final class SampleCheck {
  private static final int RUN = 4096;

  private final SampleBlock sample;
  private final long seeds;
  private final int hops;
  private final int[] run = new int[RUN];

  private SampleCheck(SampleBlock sample) {
    this.sample = sample;
    seeds = sample.column(Scope.SEEDS, "", Names.INPUT_ID).length();
    String anyType = sample.owners(Scope.NODE_TYPE).get(0);
    hops = ends(Scope.NODE_TYPE, anyType, Names.NUM_SAMPLED_NODES).length - 1;
  }

  /**
   * The caller pins the sample's lifetime.
   *
   * @throws IllegalArgumentException at the first fault
   */
  public static void of(SampleBlock sample, GraphInfo graph) {
    SampleCheck check = new SampleCheck(sample);
    check.frame(Scope.SEEDS, "", check.seeds);
    sample
        .owners(Scope.NODE_TYPE)
        .forEach(type -> check.nodes(type, new Part.Nodes(type).info(graph).count()));
    sample.owners(Scope.RELATION).forEach(relation -> check.edges(Relation.parse(relation)));
  }

  private void nodes(String type, long inGraph) {
    long count = nodeCount(type);
    frame(Scope.NODES, type, count);
    within(sample.column(Scope.NODES, type, Names.NODE_ID), 0, count, inGraph, Names.NODE_ID);
    long[] ends = ends(Scope.NODE_TYPE, type, Names.NUM_SAMPLED_NODES);
    expect(ends.length == hops + 1 && hops >= 0 && ends[hops] == count, Names.NUM_SAMPLED_NODES);
    Map<String, Column> fields = sample.columns(Scope.NODE_TYPE, type);
    Column batch = sample.columns(Scope.NODES, type).get(Names.BATCH);
    Column ptr = fields.get(Names.PTR);
    Column batchSize = sample.column(Scope.NODE_TYPE, type, Names.BATCH_SIZE);
    expect(
        batchSize.length() == 1 && batchSize.getLong(0) == (ptr == null ? ends[0] : seeds),
        Names.BATCH_SIZE);
    if (batch != null) {
      expect(within(batch, 0, count, seeds, Names.BATCH) || ptr == null, Names.BATCH);
    }
    if (ptr != null) {
      expect(
          ptr.length() == seeds + 1
              && within(ptr, 0, seeds + 1, count + 1, Names.PTR)
              && ptr.getLong(0) == 0
              && ptr.getLong(seeds) == count,
          Names.PTR);
      graphs(ptr, sample.column(Scope.NODES, type, Names.BATCH));
    }
    for (String name : List.of(Names.SRC_INDEX, Names.DST_POS_INDEX, Names.DST_NEG_INDEX)) {
      Column index = fields.get(name);
      if (index != null) {
        expect(index.length() == seeds, name);
        within(index, 0, seeds * index.type().width(), count, name);
      }
    }
  }

  /** Both ascend, so they agree if they do at each graph's first and last node. */
  private void graphs(Column ptr, Column batch) {
    for (long graph = 0; graph < seeds; graph++) {
      long first = ptr.getLong(graph);
      long end = ptr.getLong(graph + 1);
      expect(
          first == end || (batch.getLong(first) == graph && batch.getLong(end - 1) == graph),
          Names.BATCH);
    }
  }

  private void edges(Relation relation) {
    String owner = relation.toString();
    Column index = sample.column(Scope.RELATION, owner, Names.EDGE_INDEX);
    long count = index.length() / 2;
    frame(Scope.EDGES, owner, count);
    boolean grouped = pairs(index, relation, Names.EDGE_INDEX);
    EdgeOrder order = sample.schema().edgeOrder();
    expect(grouped || order == EdgeOrder.GIVEN, Names.EDGE_INDEX);
    long[] ends = ends(Scope.RELATION, owner, Names.NUM_SAMPLED_EDGES);
    expect(ends.length == hops, Names.NUM_SAMPLED_EDGES);
    expect(
        hops == 0 ? count == 0 || order != EdgeOrder.HOP : ends[hops - 1] == count,
        Names.NUM_SAMPLED_EDGES);
    expect(order != EdgeOrder.HOP || HopOrder.holds(sample, relation, true), Names.EDGE_INDEX);
    Column labelled = sample.columns(Scope.RELATION, owner).get(Names.EDGE_LABEL_INDEX);
    if (labelled != null) {
      pairs(labelled, relation, Names.EDGE_LABEL_INDEX);
      expect(
          2 * sample.column(Scope.RELATION, owner, Names.EDGE_LABEL).length() == labelled.length(),
          Names.EDGE_LABEL);
    }
  }

  /** Checks sources and then destinations, and gives whether the destinations ascend. */
  private boolean pairs(Column index, Relation relation, String name) {
    long count = index.length() / 2;
    expect(index.length() % 2 == 0, name);
    within(index, 0, count, nodeCount(relation.source()), name);
    return within(index, count, 2 * count, nodeCount(relation.destination()), name);
  }

  private void frame(Scope scope, String owner, long rows) {
    sample
        .columns(scope, owner)
        .forEach(
            (name, column) -> {
              expect(column.length() == rows, name);
              SampleField field = new SampleField(scope, owner, name, column.type());
              values(sample.heldFields().contains(field) ? missedRows(field, rows) : column, name);
            });
  }

  private Column missedRows(SampleField field, long nodes) {
    Column places = sample.column(Scope.MISSED, field.owner(), field.name());
    Rows rows = sample.missed(field).rows();
    expect(
        places.length() == rows.count()
            && rows.count() <= nodes
            && nodes * rows.width() <= Region.LARGEST,
        field.name());
    within(places, 0, places.length(), nodes, field.name());
    return new Column(field.type(), rows, sample.lifetime(), null);
  }

  private static void values(Column column, String name) {
    if (column.values() instanceof Texts texts) {
      expect(texts.isWhole(), name);
    } else if (column.type().dimSize() >= 0 && column.length() > 0) {
      Kernels.Extent extent = ColumnKernels.INSTANCE.extent(column);
      expect(extent.min() >= -1 && extent.max() < column.type().dimSize(), name);
    }
  }

  /** Checks a range of int32 elements against 0 and a bound, and gives whether they ascend. */
  private boolean within(Column column, long from, long to, long bound, String name) {
    expect(column.type().element() == ElementType.INT32, name);
    IntBuffer values = column.buffer().asIntBuffer();
    int most = (int) Math.min(bound - 1, Integer.MAX_VALUE);
    int outside = 0;
    int falls = 0;
    int previous = 0;
    for (long first = from; first < to; first += RUN) {
      int count = (int) Math.min(RUN, to - first);
      values.get((int) first, run, 0, count);
      falls |= run[0] - previous;
      for (int i = 0; i < count; i++) {
        outside |= run[i] | (most - run[i]);
      }
      for (int i = 1; i < count; i++) {
        falls |= run[i] - run[i - 1];
      }
      previous = run[count - 1];
    }
    expect(outside >= 0, name);
    return falls >= 0;
  }

  /** The running totals of counts by hop. */
  private long[] ends(Scope scope, String owner, String name) {
    Column counts = sample.column(scope, owner, name);
    expect(counts.length() <= PlanKey.MOST_HOPS + 1, name);
    long[] ends = counts.toLongArray();
    for (int hop = 0; hop < ends.length; hop++) {
      expect(ends[hop] >= 0, name);
      ends[hop] += hop == 0 ? 0 : ends[hop - 1];
    }
    return ends;
  }

  private long nodeCount(String type) {
    return sample.column(Scope.NODES, type, Names.NODE_ID).length();
  }

  private static void expect(boolean holds, String field) {
    if (!holds) {
      throw new IllegalArgumentException(
          "its field " + Messages.quote(field) + " has a wrong length, order or index");
    }
  }
}
