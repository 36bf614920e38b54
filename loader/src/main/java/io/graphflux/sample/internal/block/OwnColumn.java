package io.graphflux.sample.internal.block;

import io.graphflux.draw.internal.Content;
import io.graphflux.draw.internal.Snapshot;
import io.graphflux.feature.FeatureRequest;
import io.graphflux.feature.FeatureSource;
import io.graphflux.frame.ColumnType;
import io.graphflux.frame.ElementType;
import io.graphflux.graph.internal.ColumnRows;
import io.graphflux.graph.internal.Names;
import io.graphflux.internal.Messages;
import io.graphflux.memory.internal.IntList;
import io.graphflux.memory.internal.Reservation;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * A node column whose rows come from a user's feature source, and are put into finished samples.
 */
public record OwnColumn(SampleField field, FeatureSource source) {
  /** A schema with this column in the place that it would have as one of the graph's. */
  public SampleSchema in(SampleSchema schema) {
    List<SampleField> fields = new ArrayList<>(schema.whole().fields());
    if (fields.stream()
        .anyMatch(
            other -> isBeside(other) && other.varies() && other.name().equals(field.name()))) {
      throw new IllegalArgumentException(
          "The plan hides or shifts rows of "
              + Messages.quote(field.name())
              + ", which it cannot do to those of your source. Give your column another name.");
    }
    fields.removeIf(other -> isBeside(other) && other.name().equals(field.name()));
    int at =
        fields.indexOf(
                new SampleField(
                    Scope.NODES, field.owner(), Names.NODE_ID, ColumnType.of(ElementType.INT32)))
            + 1;
    while (at < fields.size()
        && isBeside(fields.get(at))
        && fields.get(at).name().compareTo(field.name()) < 0) {
      at++;
    }
    fields.add(at, field);
    return SampleSchema.of(fields, schema.edges());
  }

  private boolean isBeside(SampleField other) {
    return other.scope() == Scope.NODES
        && other.owner().equals(field.owner())
        && !Names.isBatchField(other.name());
  }

  /**
   * A copy of a pinned sample with this column, or null if it got no block.
   *
   * @param schema of the result, which leaves out what the sample does of the other columns
   */
  public @Nullable SampleBlock addTo(
      SampleBlock sample, SampleSchema schema, Reservation reservation) {
    IntList nodeIds =
        new IntList(sample.column(Scope.NODES, field.owner(), Names.NODE_ID).toIntArray());
    ColumnRows all = ColumnRows.ofNodes(field.owner(), field.name(), nodeIds);
    Optional<IntList> missed =
        schema.heldOf(field).map(entry -> entry.missed(nodeIds, Snapshot.UNCHANGED));
    List<Content> contents = new ArrayList<>();
    for (SampleField each : schema.fields()) {
      if (each.equals(field)) {
        contents.add(Content.read(missed.map(all::at).orElse(all), field.type(), this::read));
      } else if (each.scope() == Scope.MISSED
          && each.owner().equals(field.owner())
          && each.name().equals(field.name())) {
        contents.add(Content.of(missed.orElseThrow()));
      } else {
        contents.add(
            Content.copyOf(
                sample.heldFields().contains(each)
                    ? sample.missed(each).rows()
                    : sample.column(each).values()));
      }
    }
    return SampleBlock.write(schema, contents, reservation, () -> {});
  }

  /** A row that the source does not write is zeros, and never what an earlier batch left there. */
  public void read(FeatureRequest request) {
    if (request.size() > 0) {
      request.target().zero(0, request.target().size());
      source.read(request);
    }
  }
}
