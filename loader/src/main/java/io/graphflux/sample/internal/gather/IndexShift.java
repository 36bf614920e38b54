package io.graphflux.sample.internal.gather;

import io.graphflux.draw.internal.Content;
import io.graphflux.draw.internal.Snapshot;
import io.graphflux.feature.FeatureRequest;
import io.graphflux.graph.GraphInfo;
import io.graphflux.graph.internal.ColumnRef;
import io.graphflux.graph.internal.ColumnRows;
import io.graphflux.graph.internal.Part;
import io.graphflux.memory.internal.Rows;
import io.graphflux.sample.internal.block.SampleField;
import io.graphflux.sample.internal.block.Scope;
import io.graphflux.sample.internal.plan.Correction;
import io.graphflux.sample.internal.plan.Corrections;
import io.graphflux.sample.internal.plan.SeedParts;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;

/**
 * In a batch of whole graphs, shifts each index column by where its graph's nodes start, as {@code
 * edge_index} is. An index of a node counts nodes of its own type. That of an edge or a graph is
 * shifted where only one type can be meant.
 */
public record IndexShift(Snapshot snapshot, Corrections corrections) implements Rewrite.Rule {
  @Override
  public Optional<Rewrite> find(Scope scope, ColumnRef column) {
    GraphInfo graph = snapshot.info();
    Set<String> types =
        column.part() instanceof Part.Graphs
            ? graph.nodeTypes().keySet()
            : SeedParts.endsOf(column.part()).stream()
                .map(Part::toString)
                .collect(Collectors.toSet());
    if (column.type(graph).dimSize() < 0 || types.size() != 1 || graph.graphs().count() <= 1) {
      return Optional.empty();
    }
    corrections.add(Correction.INDICES);
    String type = types.iterator().next();
    return Optional.of((field, rows, draft) -> shifted(field, rows, draft.ptr(type)));
  }

  private Content shifted(SampleField field, ColumnRows rows, int[] ptr) {
    int width = field.type().width();
    int count = rows.ids().size();
    return new Content(
        count,
        0,
        buffers -> {
          snapshot.read(new FeatureRequest(rows, field.type(), buffers.get(0)));
          Rows values =
              Rows.of(buffers.get(0), (long) count * width, field.type().element().bytes());
          for (long at = 0; at < values.count(); at++) {
            long index = values.integer(at);
            if (index >= 0) {
              values.putInteger(at, index + ptr[rows.seedRows().applyAsInt((int) (at / width))]);
            }
          }
        });
  }
}
