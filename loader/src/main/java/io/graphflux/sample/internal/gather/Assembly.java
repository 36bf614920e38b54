package io.graphflux.sample.internal.gather;

import static java.util.Objects.requireNonNull;

import io.graphflux.draw.internal.Content;
import io.graphflux.draw.internal.Snapshot;
import io.graphflux.feature.FeatureRequest;
import io.graphflux.feature.FeatureSource;
import io.graphflux.frame.ElementType;
import io.graphflux.graph.Relation;
import io.graphflux.graph.internal.ColumnRef;
import io.graphflux.graph.internal.ColumnRows;
import io.graphflux.memory.internal.IntList;
import io.graphflux.memory.internal.Reservation;
import io.graphflux.sample.internal.block.HeldRows;
import io.graphflux.sample.internal.block.SampleBlock;
import io.graphflux.sample.internal.block.SampleField;
import io.graphflux.sample.internal.block.SampleSchema;
import io.graphflux.sample.internal.block.Scope;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * The gather step of a plan: computes a {@link Draft}'s size, reserves its block once, and copies
 * the ids and columns into it.
 */
public final class Assembly {
  private final Snapshot snapshot;
  private final SampleSchema schema;
  private final List<ColumnRef> reads;

  /** By field: where it is gathered from, unless the sampler fills it. */
  private final List<Optional<ColumnRef>> sources;

  private final Map<SampleField, Rewrite> rewrites;
  private final Set<String> withEdgeRows;

  Assembly(
      Snapshot snapshot,
      SampleSchema schema,
      Map<SampleField, ColumnRef> gathered,
      Map<SampleField, Rewrite> rewrites) {
    this.rewrites = rewrites;
    this.snapshot = snapshot;
    this.schema = schema;
    reads = List.copyOf(gathered.values());
    sources =
        schema.fields().stream().map(field -> Optional.ofNullable(gathered.get(field))).toList();
    withEdgeRows =
        schema.fields().stream()
            .filter(field -> field.scope() == Scope.EDGES)
            .map(SampleField::owner)
            .collect(Collectors.toSet());
  }

  public SampleSchema schema() {
    return schema;
  }

  /** The graph's columns that it gathers. */
  public List<ColumnRef> reads() {
    return reads;
  }

  public boolean needsEdgeIds() {
    return !withEdgeRows.isEmpty();
  }

  public boolean needsEdgeIds(Relation relation) {
    return withEdgeRows.contains(relation.toString());
  }

  /**
   * The sample without the rows that are held, or null if it got no block. The caller pins the
   * snapshot.
   */
  public @Nullable SampleBlock write(Draft draft, HeldRows held, Reservation reservation) {
    SampleSchema sent = schema.holding(held);
    List<Content> contents = new ArrayList<>();
    List<Content> missed = new ArrayList<>();
    List<FeatureRequest> requests = new ArrayList<>();
    for (int i = 0; i < sources.size(); i++) {
      SampleField field = schema.fields().get(i);
      if (sources.get(i).isEmpty()) {
        contents.add(draft.content(field));
        continue;
      }
      Draft.Gather gather = draft.gather(field);
      ColumnRows rows =
          new ColumnRows(
              sources.get(i).orElseThrow(),
              gather.ids(),
              place -> draft.seedRow(field, place),
              draft.cutoffOf(field));
      Optional<HeldRows.Entry> entry = sent.heldOf(field);
      if (field.varies()) {
        contents.add(requireNonNull(rewrites.get(field)).content(field, rows, draft));
      } else if (entry.isPresent()) {
        IntList places = entry.get().missed(rows, snapshot);
        missed.add(Content.of(places));
        contents.add(content(rows.at(places), field, requests::add));
      } else if (gather.mayHaveGaps()) {
        contents.add(MissingRows.gather(rows, field.type(), snapshot));
      } else {
        contents.add(content(rows, field, requests::add));
      }
    }
    contents.addAll(missed);
    if (held.drawsHops()) {
      contents.add(draft.content(SampleField.REQUEST));
    }
    return SampleBlock.write(sent, contents, reservation, () -> snapshot.readAll(requests));
  }

  private Content content(ColumnRows rows, SampleField field, FeatureSource numbers) {
    return field.type().element() == ElementType.TEXT
        ? snapshot.text(rows)
        : Content.read(rows, field.type(), numbers);
  }
}
