package io.graphflux.sample.internal;

import io.graphflux.draw.internal.ColumnRef;
import io.graphflux.draw.internal.Gathering;
import io.graphflux.draw.internal.Snapshot;
import io.graphflux.graph.Relation;
import io.graphflux.internal.Messages;
import io.graphflux.internal.PlanLimitException;
import io.graphflux.memory.internal.Block;
import io.graphflux.memory.internal.Region;
import io.graphflux.memory.internal.Reservation;
import io.graphflux.memory.internal.RowIds;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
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
    List<Gathering.Wanted> wanted = new ArrayList<>();
    List<Function<Gathering, Content>> makers = new ArrayList<>();
    for (int i = 0; i < sources.size(); i++) {
      makers.add(content(draft, i, wanted));
    }
    try (Gathering gathering = snapshot.gather(wanted)) {
      return write(
          makers.stream().map(maker -> maker.apply(gathering)).toArray(Content[]::new),
          reservation);
    }
  }

  private @Nullable SampleBlock write(Content[] contents, Reservation reservation) {
    long[] rows = new long[contents.length];
    long[] textBytes = new long[contents.length];
    for (int i = 0; i < contents.length; i++) {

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

  /** How a field's content is made, once all that it adds to {@code wanted} is being gathered. */
  private Function<Gathering, Content> content(
      Draft draft, int index, List<Gathering.Wanted> wanted) {
    SampleField field = schema.fields().get(index);
    if (sources.get(index).isEmpty()) {
      return gathering -> draft.content(field);
    }
    Draft.Gather rows = draft.gather(field);
    MissingRows gaps = rows.mayHaveGaps() ? new MissingRows(rows.ids()) : null;
    RowIds ids = gaps == null ? rows.ids() : gaps.present();
    int at = wanted.size();
    wanted.add(
        new Gathering.Wanted(
            sources.get(index).orElseThrow(),
            ids,
            i -> draft.seedRow(field, gaps == null ? i : gaps.placeOf(i))));
    return gathering -> {
      Content packed =
          new Content(ids.size(), gathering.textBytes(at), buffers -> gathering.write(at, buffers));
      return gaps == null ? packed : gaps.around(packed, field.type());
    };
  }
}
