package io.graphflux.sample.internal.gather;

import io.graphflux.draw.internal.Content;
import io.graphflux.graph.internal.ColumnRef;
import io.graphflux.graph.internal.ColumnRows;
import io.graphflux.sample.internal.block.SampleField;
import io.graphflux.sample.internal.block.Scope;
import java.util.Optional;

/**
 * Computes a field whose rows depend on the batch, such as a hidden label or a shifted index, in
 * place of a plain gather.
 */
public interface Rewrite {
  /** {@code rows} may have ids of -1, for edges that the graph lacks. */
  Content content(SampleField field, ColumnRows rows, Draft draft);

  /** Tells which of a plan's fields are rewritten. */
  interface Rule {
    Rule NONE = (scope, column) -> Optional.empty();

    Optional<Rewrite> find(Scope scope, ColumnRef column);
  }
}
