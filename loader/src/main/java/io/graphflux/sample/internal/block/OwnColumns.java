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
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Node columns that the trainer's process reads from a {@link FeatureSource}, and adds to finished
 * samples.
 */
public record OwnColumns(List<SampleField> fields, FeatureSource source) {
  /** A schema with each column in the place that it would have as one of the graph's. */
  public SampleSchema in(SampleSchema schema) {
    SampleSchema with = schema.whole();
    for (SampleField field : fields) {
      with = with.fields().contains(field) ? with : insert(field, with);
    }
    return with;
  }

  private static SampleSchema insert(SampleField field, SampleSchema schema) {
    List<SampleField> fields = new ArrayList<>(schema.fields());
    if (fields.stream()
        .anyMatch(
            other ->
                isBeside(field, other) && other.varies() && other.name().equals(field.name()))) {
      throw new IllegalArgumentException(
          "The plan hides or shifts rows of "
              + Messages.quote(field.name())
              + ", which it cannot do to those of your source. Give your column another name.");
    }
    fields.removeIf(other -> isBeside(field, other) && other.name().equals(field.name()));
    int at =
        fields.indexOf(
                new SampleField(
                    Scope.NODES, field.owner(), Names.NODE_ID, ColumnType.of(ElementType.INT32)))
            + 1;
    while (at < fields.size()
        && isBeside(field, fields.get(at))
        && fields.get(at).name().compareTo(field.name()) < 0) {
      at++;
    }
    fields.add(at, field);
    return SampleSchema.of(fields, schema.edges());
  }

  private static boolean isBeside(SampleField field, SampleField other) {
    return other.scope() == Scope.NODES
        && other.owner().equals(field.owner())
        && !Names.isBatchField(other.name());
  }

  /**
   * A copy of a pinned sample with these columns, or null if it got no block.
   *
   * @param schema of the result, which leaves out what the sample does of the other columns
   */
  public @Nullable SampleBlock addTo(
      SampleBlock sample, SampleSchema schema, Reservation reservation) {
    Map<SampleField, Content> own = new HashMap<>();
    Map<String, IntList> nodeIds = new HashMap<>();
    List<FeatureRequest> requests = new ArrayList<>();
    for (SampleField field : fields) {
      IntList ids = nodeIds.computeIfAbsent(field.owner(), sample::nodeIds);
      ColumnRows all = ColumnRows.ofNodes(field.owner(), field.name(), ids);
      Optional<IntList> missed =
          schema.heldOf(field).map(entry -> entry.missed(ids, Snapshot.UNCHANGED));
      own.put(field, Content.read(missed.map(all::at).orElse(all), field.type(), requests::add));
      missed.ifPresent(places -> own.put(field.missed(), Content.of(places)));
    }
    List<Content> contents = new ArrayList<>();
    for (SampleField each : schema.fields()) {
      if (own.containsKey(each)) {
        contents.add(own.get(each));
      } else if (sample.heldFields().contains(each)) {
        contents.add(Content.copyOf(sample.missed(each).rows()));
      } else {
        contents.add(Content.copyOf(sample.column(each).values()));
      }
    }
    return SampleBlock.write(schema, contents, reservation, () -> source.readAll(requests));
  }
}
