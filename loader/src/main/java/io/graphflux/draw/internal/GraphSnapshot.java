package io.graphflux.draw.internal;

import io.graphflux.feature.FeatureRequest;
import io.graphflux.frame.Column;
import io.graphflux.frame.internal.Elements;
import io.graphflux.graph.Graph;
import io.graphflux.graph.GraphInfo;
import io.graphflux.graph.GraphList;
import io.graphflux.graph.Relation;
import io.graphflux.graph.internal.ColumnRef;
import io.graphflux.graph.internal.ColumnRows;
import io.graphflux.graph.internal.Compressed;
import io.graphflux.graph.internal.EdgeList;
import io.graphflux.graph.internal.Members;
import io.graphflux.graph.internal.Names;
import io.graphflux.graph.internal.Part;
import io.graphflux.internal.Messages;
import io.graphflux.internal.Mix;
import io.graphflux.memory.internal.Lifetime;
import io.graphflux.memory.internal.RowIds;
import io.graphflux.memory.internal.Rows;
import java.lang.ref.WeakReference;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** The snapshot of a graph in memory or in a store. */
public final class GraphSnapshot implements Snapshot {
  private final Graph graph;

  /** Plans that see a relation alike share its copy, for as long as one of them holds it. */
  private final Map<EdgeView, WeakReference<VisibleEdges>> views;

  private final Consumer<VisibleEdges> onOpen;

  public GraphSnapshot(Graph graph) {
    this(graph, new HashMap<>(), edges -> {});
  }

  private GraphSnapshot(
      Graph graph,
      Map<EdgeView, WeakReference<VisibleEdges>> views,
      Consumer<VisibleEdges> onOpen) {
    this.graph = graph;
    this.views = views;
    this.onOpen = onOpen;
  }

  @Override
  public Snapshot telling(Consumer<VisibleEdges> listener) {
    return new GraphSnapshot(graph, views, listener);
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
  public Neighborhoods open(EdgeView view) {
    String weight = view.weight();
    return new LocalNeighborhoods(
        graph,
        visible(view.unweighted()),
        weight == null
            ? null
            : EdgeWeights.of(
                view.relation(),
                weight,
                column(new ColumnRef(new Part.Edges(view.relation()), weight))));
  }

  public VisibleEdges visible(EdgeView view) {
    synchronized (views) {
      VisibleEdges edges = views.containsKey(view) ? views.get(view).get() : null;
      if (edges == null) {
        views.values().removeIf(known -> known.get() == null);
        edges = EdgeFilter.apply(graph, view);
        views.put(view, new WeakReference<>(edges));
      }
      onOpen.accept(edges);
      return edges;
    }
  }

  @Override
  public void expect(List<EdgeView> opened, boolean edgeIds, List<ColumnRef> columns) {
    List<Rows> reads = new ArrayList<>();
    for (EdgeView view : opened) {
      Compressed edges = visible(view.unweighted()).groups();
      reads.add(edges.offsets().rows());
      reads.add(edges.neighbors());
      if ((edgeIds || view.weight() != null) && edges.edgeIds() != null) {
        reads.add(edges.edgeIds());
      }
    }
    for (ColumnRef column : columns) {
      if (column(column).values() instanceof Rows rows) {
        reads.add(rows);
      }
    }
    graph.preloader().expect(reads);
  }

  @Override
  public long structureHash(Part part) {
    if (part instanceof Part.Edges edges) {
      return graph.edgeSet(edges.relation()).adjacency().hash();
    }
    return part instanceof Part.Graphs
        ? new TreeMap<>(members().ptr())
            .values().stream().mapToLong(Column::contentHash).reduce(0, Mix::at)
        : part.info(info()).count();
  }

  @Override
  public long columnHash(ColumnRef column) {
    return column(column).contentHash();
  }

  @Override
  public long splitHash(Part part, String split) {
    return split(part, split).contentHash();
  }

  private Column split(Part part, String name) {
    if (part instanceof Part.Nodes nodes) {
      return graph.split(nodes.type(), name);
    }
    return part instanceof Part.Edges edges
        ? graph.split(edges.relation(), name)
        : Messages.named(members().splits(), name, "split");
  }

  @Override
  public long[] findSeeds(Part part, String split, long[] seedPositions) {
    if (split.equals(Names.ALL)) {
      return seedPositions;
    }
    long[] ids = new long[seedPositions.length];
    split(part, split).rows().readIntegers(seedPositions, ids.length, ids, 0);
    long count = part.info(info()).count();
    for (long id : ids) {
      if (id < 0 || id >= count) {
        throw EdgeFilter.damagedSplit(split, part, id, count);
      }
    }
    return ids;
  }

  @Override
  public int[] lookUp(String type, List<String> keys) {
    return keys.stream().mapToInt(graph.nodeSet(type)::find).toArray();
  }

  @Override
  public Candidates nodes(String type, @Nullable String time, boolean hidesUndated) {
    return LocalCandidates.of(
        time == null ? null : EdgeFilter.timesOf(graph.nodes(type), time),
        hidesUndated,
        graph.nodes(type).length(),
        id -> id,
        null);
  }

  @Override
  public Ends ends(Relation relation, long[] edgeIds) {
    EdgeList edges = graph.edgeSet(relation).adjacency().coo();
    return new Ends(
        nodesAt(edges.sources(), edgeIds, relation, relation.source()),
        nodesAt(edges.destinations(), edgeIds, relation, relation.destination()));
  }

  private int[] nodesAt(Rows ends, long[] edgeIds, Relation relation, String type) {
    int[] ids = new int[edgeIds.length];
    ends.readIntegers(edgeIds, ids.length, ids, 0);
    int count = graph.nodeSet(type).count();
    if (Arrays.stream(ids).anyMatch(id -> id < 0 || id >= count)) {
      throw VisibleEdges.damaged(relation, "an end is not one of its " + count + " nodes");
    }
    return ids;
  }

  @Override
  public int[] nodeRanges(String type, long[] graphs) {
    Rows ptr = Messages.named(members().ptr(), type, "ptr of").rows();
    int count = graph.nodeSet(type).count();
    int[] ranges = new int[2 * graphs.length];
    for (int i = 0; i < graphs.length; i++) {
      long start = ptr.integer(graphs[i]);
      long end = ptr.integer(graphs[i] + 1);
      if (start < 0 || end < start || end > count) {
        throw Members.damaged(graphs[i]);
      }
      ranges[2 * i] = (int) start;
      ranges[2 * i + 1] = (int) end;
    }
    return ranges;
  }

  @Override
  public long[] integers(ColumnRef column, RowIds rows) {
    return IntStream.range(0, rows.size())
        .mapToLong(rows::get)
        .map(Elements.integers(column(column)))
        .toArray();
  }

  @Override
  public long countBetween(ColumnRef column, long least, long most) {
    return Elements.countBetween(column(column), least, most);
  }

  @Override
  public void read(FeatureRequest request) {
    ColumnRows rows = request.wanted();
    column(rows.column()).values().gather(rows.ids(), List.of(request.target()));
  }

  @Override
  public Content text(ColumnRows rows) {
    return Content.taken(column(rows.column()), rows.ids());
  }

  private Column column(ColumnRef column) {
    if (column.part() instanceof Part.Nodes nodes) {
      return graph.nodes(nodes.type()).column(column.name());
    }
    if (column.part() instanceof Part.Edges edges) {
      return graph.edges(edges.relation()).column(column.name());
    }
    Column own = members().columns().columns().get(column.name());
    return own != null ? own : Messages.named(members().labels(), column.name(), "label");
  }

  private Members members() {
    return new GraphList(graph).members();
  }
}
