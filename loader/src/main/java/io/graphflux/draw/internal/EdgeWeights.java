package io.graphflux.draw.internal;

import io.graphflux.frame.Column;
import io.graphflux.frame.internal.Elements;
import io.graphflux.graph.Relation;
import org.jspecify.annotations.Nullable;

/** The edge weights of weighted sampling. */
public interface EdgeWeights {
  /** An edge's weight, as a seed sees it. */
  double of(long edgeId, int seedRow);

  /** The column of the stored edges, if every seed sees their weights as it has them. */
  @Nullable OfColumn stored();

  /** A column's, as they are. */
  record OfColumn(String name, Column column) implements EdgeWeights {
    @Override
    public double of(long edgeId, int seedRow) {
      return Elements.number(column, edgeId);
    }

    @Override
    public OfColumn stored() {
      return this;
    }
  }

  /** A column's, once every one is known to be fit. */
  static EdgeWeights of(Relation relation, String name, Column column) {
    for (long edge = 0; edge < column.length(); edge++) {
      checked(relation, edge, Elements.number(column, edge));
    }
    return new OfColumn(name, column);
  }

  static double checked(Relation relation, long edge, double weight) {
    if (!(weight >= 0 && weight < Double.POSITIVE_INFINITY)) {
      throw new IllegalArgumentException(
          "Edge "
              + edge
              + " of "
              + relation
              + " has the weight "
              + weight
              + ". A weight is a finite number of 0 or more.");
    }
    return weight;
  }
}
