package io.graphflux.draw.internal;

import io.graphflux.GraphFluxException;
import io.graphflux.graph.Graph;
import io.graphflux.graph.GraphInfo;
import io.graphflux.graph.Relation;
import io.graphflux.graph.internal.Compressed;
import io.graphflux.graph.internal.EdgeSet;
import io.graphflux.graph.internal.NodeSet;
import io.graphflux.internal.Messages;
import io.graphflux.memory.internal.Lifetime;
import io.graphflux.memory.internal.Region;
import io.graphflux.memory.internal.RowIds;
import io.graphflux.memory.internal.Rows;
import io.graphflux.memory.internal.Texts;
import io.graphflux.memory.internal.Values;
import java.util.ArrayList;
import java.util.List;

/** The snapshot of a graph in memory or in a store. */
public final class GraphSnapshot implements Snapshot {
  private static final ThreadLocal<UniformDraw> SCRATCH = ThreadLocal.withInitial(UniformDraw::new);

  private final Graph graph;

  public GraphSnapshot(Graph graph) {
    this.graph = graph;
  }

  @Override
  public GraphInfo info() {
    return graph.info();
  }

  @Override
  public Lifetime lifetime() {
    return graph.lifetime();
  }

  @Override
  public void expect(boolean edgeIds, List<ColumnRef> columns) {
    List<Rows> reads = new ArrayList<>();
    for (EdgeSet edges : graph.edgeSets().values()) {
      Compressed csc = edges.adjacency().csc();
      reads.add(csc.offsets());
      reads.add(csc.neighbors());
      if (edgeIds && csc.edgeIds() != null) {
        reads.add(csc.edgeIds());
      }
    }
    for (ColumnRef column : columns) {
      if (values(column) instanceof Rows rows) {
        reads.add(rows);
      }
    }
    graph.preloader().expect(reads);
  }

  @Override
  public int[] findSeeds(String type, String split, long[] seedPositions) {
    NodeSet nodes = nodes(type);
    int[] ids = new int[seedPositions.length];
    Messages.named(nodes.splits(), split, "split")
        .rows()
        .readIntegers(seedPositions, ids.length, ids, 0);
    for (int id : ids) {
      if (id < 0 || id >= nodes.count()) {
        throw new GraphFluxException(
            "Split "
                + Messages.quote(split)
                + " is damaged: it has "
                + NodeSet.outOfRange(id, type, nodes.count())
                + " Split the graph again.");
      }
    }
    return ids;
  }

  @Override
  public int[] lookUp(String type, List<String> keys) {
    return keys.stream().mapToInt(nodes(type)::find).toArray();
  }

  @Override
  public void draw(Hop hop, int[] frontier, int from, int to, Draws into) {
    Compressed csc = edges(hop.relation()).adjacency().csc();
    SCRATCH.get().draw(csc, nodes(hop.relation().source()).count(), hop, frontier, from, to, into);
  }

  @Override
  public long textBytes(ColumnRef column, RowIds rows) {
    return values(column) instanceof Texts texts ? texts.byteSize(rows) : 0;
  }

  @Override
  public void gather(ColumnRef column, RowIds rows, List<Region> buffers) {
    Values values = values(column);
    if (values instanceof Texts texts) {
      texts.gather(rows, buffers.get(0), buffers.get(1));
    } else {
      ((Rows) values).gather(rows, buffers.get(0));
    }
  }

  private Values values(ColumnRef column) {
    if (column instanceof ColumnRef.OfNodes ofNodes) {
      return nodes(ofNodes.type()).columns().column(ofNodes.name()).values();
    }
    ColumnRef.OfEdges ofEdges = (ColumnRef.OfEdges) column;
    return edges(ofEdges.relation()).columns().column(ofEdges.name()).values();
  }

  private NodeSet nodes(String type) {
    return graph.nodeSet(type);
  }

  private EdgeSet edges(Relation relation) {
    return graph.edgeSet(relation);
  }
}
