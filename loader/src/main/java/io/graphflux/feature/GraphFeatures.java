package io.graphflux.feature;

import io.graphflux.frame.Column;
import io.graphflux.frame.ColumnType;
import io.graphflux.graph.GraphInfo;
import io.graphflux.graph.internal.ColumnRef;
import io.graphflux.graph.internal.NodeSet;
import io.graphflux.graph.internal.Part;
import io.graphflux.internal.Internal;
import io.graphflux.internal.Messages;
import io.graphflux.memory.internal.Lifetime;
import io.graphflux.memory.internal.Rows;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * The node columns of one version of a graph, here or at workers, as a feature source. Whoever
 * opens it closes it, which leaves the graph open. Any number of threads may share it.
 */
public final class GraphFeatures implements FeatureSource, AutoCloseable {
  private final GraphInfo graph;
  private final FeatureSource unchecked;
  private final Runnable close;
  private final Map<ColumnRef, Object> origins = new HashMap<>();

  @Internal
  public GraphFeatures(GraphInfo graph, FeatureSource unchecked, Runnable close) {
    this.graph = graph;
    this.unchecked = unchecked;
    this.close = close;
  }

  /** The graph, at the version that all rows come from. */
  public GraphInfo graph() {
    return graph;
  }

  /** A copy of some rows, in the order of the ids. */
  public Column read(String type, String column, long... ids) {
    ColumnType stored = new ColumnRef(new Part.Nodes(type), column).type(graph);
    FeatureRequest request = FeatureRequest.of(type, column, stored.asIndex(-1, false), ids);
    read(request);
    return new Column(
        request.rowType(),
        Rows.of(request.target(), ids.length, stored.rowBytes()),
        Lifetime.COLLECTED,
        null);
  }

  /**
   * {@inheritDoc}
   *
   * @throws IllegalArgumentException if the graph lacks the column or a node, or has other rows
   */
  @Override
  public void read(FeatureRequest request) {
    ColumnRef column = request.wanted().column();
    ColumnType stored = column.type(graph);
    if (stored.element() != request.rowType().element()
        || !stored.shape().equals(request.rowType().shape())) {
      throw new IllegalArgumentException(
          "The column "
              + Messages.quote(column.name())
              + " of "
              + request.type()
              + " is "
              + stored
              + ", not "
              + request.rowType()
              + ".");
    }
    long count = column.part().info(graph).count();
    for (int row = 0; row < request.size(); row++) {
      long id = request.id(row);
      if (id < 0 || id >= count) {
        throw new IllegalArgumentException(
            "The request has " + NodeSet.outOfRange(id, request.type(), count));
      }
    }
    unchecked.read(request);
  }

  /** These features with one column from another source, whose rows {@code origin} stands for. */
  @Internal
  public GraphFeatures with(
      GraphInfo described, String type, String column, FeatureSource source, Object origin) {
    ColumnRef own = new ColumnRef(new Part.Nodes(type), column);
    GraphFeatures both =
        new GraphFeatures(
            described,
            request -> (request.wanted().column().equals(own) ? source : unchecked).read(request),
            close);
    both.origins.putAll(origins);
    both.origins.put(own, origin);
    return both;
  }

  /** A value that is equal for two columns only if they have the same rows. */
  @Internal
  public Object identityOf(String type, String column) {
    ColumnRef ref = new ColumnRef(new Part.Nodes(type), column);
    return List.of(graph.version(), ref, ref.type(graph), origins.getOrDefault(ref, ""));
  }

  @Override
  public void close() {
    close.run();
  }
}
