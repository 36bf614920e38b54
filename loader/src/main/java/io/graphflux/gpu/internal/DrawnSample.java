package io.graphflux.gpu.internal;

import io.graphflux.draw.internal.Content;
import io.graphflux.draw.internal.Snapshot;
import io.graphflux.feature.FeatureSource;
import io.graphflux.frame.Column;
import io.graphflux.frame.ElementType;
import io.graphflux.graph.internal.ColumnRows;
import io.graphflux.graph.internal.Names;
import io.graphflux.memory.internal.IntList;
import io.graphflux.memory.internal.Lifetime;
import io.graphflux.memory.internal.Reservation;
import io.graphflux.sample.internal.block.HeldRows;
import io.graphflux.sample.internal.block.SampleBlock;
import io.graphflux.sample.internal.block.SampleField;
import io.graphflux.sample.internal.block.SampleSchema;
import io.graphflux.sample.internal.block.Scope;
import io.graphflux.sample.internal.gather.Fields;
import io.graphflux.sample.internal.program.DeviceHops;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Puts a sample together from its seeds and the hops that a GPU drew. The host reads a type's ids
 * only if it has to gather rows that no table holds. An instance is used once.
 */
final class DrawnSample {
  private final DeviceHops plan;
  private final SampleBlock seeds;
  private final DrawnHops hops;
  private final FeatureSource features;
  private final Map<String, IntList> idsOnHost = new HashMap<>();

  /** The caller pins the seeds. */
  DrawnSample(DeviceHops plan, SampleBlock seeds, DrawnHops hops, FeatureSource features) {
    this.plan = plan;
    this.seeds = seeds;
    this.hops = hops;
    this.features = features;
  }

  /** The sample, which closes the hops with its block; or null if it got none. */
  @Nullable SampleBlock write(SampleSchema schema, Reservation reservation) {
    List<Content> contents = new ArrayList<>();
    List<Content> missed = new ArrayList<>();
    long featureBytes = 0;
    for (SampleField field : schema.whole().fields()) {
      if (field.canBeHeld()) {
        featureBytes += hops.rows(nodeIdsOf(field)).orElseThrow() * field.type().rowBytes();
        contents.add(
            Content.read(toGather(field, schema.heldOf(field), missed), field.type(), features));
      } else if (field.scope() == Scope.NODES && field.type().element() == ElementType.TEXT) {
        contents.add(plan.text(toGather(field, Optional.empty(), missed)));
      } else {
        contents.add(content(field));
      }
    }
    SampleBlock.checkSize(seeds.message().size() + hops.bytes() + featureBytes);
    contents.addAll(missed);
    SampleBlock sample = SampleBlock.write(schema, contents, reservation, () -> {}, hops);
    return sample != null && sample.lifetime().tryBeforeFree(hops::close) ? sample : null;
  }

  private Content content(SampleField field) {
    if (hops.rows(field).isPresent()) {
      return Content.of(new IntList());
    }
    return plan.program().hopCounts().stream()
        .filter(counts -> counts.isOf(field))
        .findFirst()
        .map(counts -> Content.of(hops.byHop(counts)))
        .orElseGet(() -> Content.copyOf(seeds.column(field).values()));
  }

  /**
   * The rows that the block brings. If the column has a table, their places are added to {@code
   * missed}.
   */
  private ColumnRows toGather(
      SampleField field, Optional<HeldRows.Entry> held, List<Content> missed) {
    boolean isWhole = held.isPresent() && held.get().rows() == null;
    IntList ids =
        isWhole ? new IntList() : idsOnHost.computeIfAbsent(field.owner(), type -> readIds(field));
    ColumnRows all = ColumnRows.ofNodes(field.owner(), field.name(), ids);
    if (held.isEmpty()) {
      return all;
    }
    IntList places = held.get().missed(ids, Snapshot.UNCHANGED);
    missed.add(Content.of(places));
    return all.at(places);
  }

  private IntList readIds(SampleField field) {
    return new IntList(
        new Column(Fields.INT32, hops.fetch(nodeIdsOf(field)), Lifetime.COLLECTED, null)
            .toIntArray());
  }

  private static SampleField nodeIdsOf(SampleField field) {
    return new SampleField(Scope.NODES, field.owner(), Names.NODE_ID, Fields.INT32);
  }
}
