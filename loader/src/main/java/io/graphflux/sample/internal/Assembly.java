package io.graphflux.sample.internal;

import io.graphflux.draw.internal.ColumnRef;
import io.graphflux.draw.internal.Snapshot;
import io.graphflux.graph.Relation;
import io.graphflux.internal.Messages;
import io.graphflux.internal.PlanLimitException;
import io.graphflux.memory.internal.Block;
import io.graphflux.memory.internal.Region;
import io.graphflux.memory.internal.Reservation;
import io.graphflux.memory.internal.RowIds;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.BiFunction;
import java.util.function.IntUnaryOperator;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Turns a plan's drafts into samples: sizes one, reserves its block once, and fills it. */
final class Assembly {
  private final Snapshot snapshot;
  private final SampleSchema schema;
  private final List<ColumnRef> reads;

  /** By field: where it is gathered from, unless the sampler fills it. */
  private final List<Optional<ColumnRef>> sources;

  private final Set<String> withEdgeRows;

  Assembly(Snapshot snapshot, SampleSchema schema, Map<SampleField, ColumnRef> gathered) {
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

  SampleSchema schema() {
    return schema;
  }

  /** The graph's columns that it gathers. */
  List<ColumnRef> reads() {
    return reads;
  }

  boolean needsEdgeIds() {
    return !withEdgeRows.isEmpty();
  }

  boolean needsEdgeIds(Relation relation) {
    return withEdgeRows.contains(relation.toString());
  }

  /** The sample, or null if it got no block. The caller pins the snapshot. */
  @Nullable SampleBlock write(Draft draft, Reservation reservation) {
    Content[] contents = new Content[sources.size()];
    long[] rows = new long[contents.length];
    long[] textBytes = new long[contents.length];
    for (int i = 0; i < contents.length; i++) {
      contents[i] = content(draft, i);
      rows[i] = contents[i].rows();
      textBytes[i] = contents[i].textBytes();
    }
    SampleLayout layout = SampleLayout.of(schema, rows, textBytes);
    long size = layout.size();
    if (size > Region.LARGEST) {
      throw new PlanLimitException(
          "A batch would take "
              + Messages.bytes(size)
              + ", and the limit is 2 GiB. Lower --batch-size or --fanout, or name fewer"
              + " --columns.");
    }
    Block block = reservation.reserve(size);
    if (block == null || !block.lifetime().tryPin()) {
      return null;
    }
    try {
      layout.writeFrame(block.region());
      for (int i = 0; i < contents.length; i++) {
        contents[i].write().accept(layout.buffers(block.region(), i));
      }
      return new SampleBlock(schema, layout, block.region(), block.lifetime());
    } finally {
      block.lifetime().unpin();
    }
  }

  private Content content(Draft draft, int index) {
    SampleField field = schema.fields().get(index);
    if (sources.get(index).isEmpty()) {
      return draft.content(field);
    }
    BiFunction<RowIds, IntUnaryOperator, Content> gather =
        (ids, places) ->
            Content.gathered(
                snapshot.seenBy(i -> draft.seedRow(field, places.applyAsInt(i))),
                sources.get(index).orElseThrow(),
                ids);
    Draft.Gather rows = draft.gather(field);
    return rows.mayHaveGaps()
        ? MissingRows.around(rows.ids(), field.type(), gather)
        : gather.apply(rows.ids(), IntUnaryOperator.identity());
  }
}
