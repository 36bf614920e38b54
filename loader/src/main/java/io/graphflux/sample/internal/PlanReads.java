package io.graphflux.sample.internal;

import io.graphflux.draw.internal.EdgeView;
import io.graphflux.draw.internal.Snapshot;
import io.graphflux.frame.ColumnType;
import io.graphflux.graph.GraphInfo;
import io.graphflux.graph.internal.ColumnRef;
import io.graphflux.graph.internal.Names;
import io.graphflux.graph.internal.Part;
import io.graphflux.internal.Sha256;
import io.graphflux.sample.internal.plan.Correction;
import io.graphflux.sample.internal.plan.Corrections;
import io.graphflux.sample.internal.plan.PlanKey;
import io.graphflux.sample.internal.plan.PlanSpec;
import io.graphflux.sample.internal.plan.SeedParts;
import io.graphflux.sample.internal.visibility.Clock;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.function.Supplier;
import java.util.stream.Stream;

/**
 * Hashes the parts of a graph that a plan reads, so that a position stays valid when other parts
 * change.
 */
final class PlanReads {
  private final Snapshot snapshot;
  private final List<ColumnRef> columns;
  private final List<ColumnRef> splits = new ArrayList<>();

  private PlanReads(Snapshot snapshot, List<ColumnRef> gathered) {
    this.snapshot = snapshot;
    columns = new ArrayList<>(gathered);
  }

  /** Finds what a resolved plan reads beside these columns and views, and gives what hashes it. */
  static Supplier<String> find(
      PlanSpec plan,
      Snapshot snapshot,
      List<ColumnRef> read,
      List<EdgeView> views,
      Clock clock,
      Corrections corrections) {
    PlanReads reads = new PlanReads(snapshot, read);
    for (Part part : Part.all(snapshot.info())) {
      Stream.ofNullable(clock.columnOf(part))
          .forEach(time -> reads.columns.add(new ColumnRef(part, time)));
    }
    if (clock.column() != null
        && corrections.mayScan()
        && reads.columns.stream().anyMatch(snapshot::wasUpdated)) {
      corrections.add(Correction.UPDATES);
    }
    SeedParts.all(plan, snapshot.info()).forEach(seeds -> reads.addSeeds(plan, seeds));
    views.forEach(reads::addView);
    return () -> {
      String hash = reads.hash(plan.has(PlanKey.GRAPHS));
      return clock
          .splitEnd()
          .map(end -> new Sha256().add(hash).add(end.column()).add(end.end()).finish())
          .orElse(hash);
    };
  }

  private void addSeeds(PlanSpec plan, Part seeds) {
    GraphInfo graph = snapshot.info();
    if (plan.has(PlanKey.KEYS) || plan.has(PlanKey.SEED_TABLE)) {
      SeedParts.endsOf(seeds).stream()
          .filter(nodes -> nodes.info(graph).columns().containsKey(Names.KEY))
          .forEach(nodes -> columns.add(new ColumnRef(nodes, Names.KEY)));
    }
    plan.find(PlanKey.SEEDS)
        .filter(seeds.info(graph).splits()::containsKey)
        .ifPresent(split -> splits.add(new ColumnRef(seeds, split)));
  }

  private void addView(EdgeView view) {
    Part edges = new Part.Edges(view.relation());
    Stream.ofNullable(view.weight()).forEach(weight -> columns.add(new ColumnRef(edges, weight)));
    Stream.ofNullable(view.splits())
        .flatMap(List::stream)
        .forEach(split -> splits.add(new ColumnRef(edges, split)));
  }

  private String hash(boolean graphs) {
    Sha256 hash = new Sha256();
    Stream.concat(
            Part.all(snapshot.info()).stream(), Stream.of(new Part.Graphs()).filter(list -> graphs))
        .forEach(part -> hash.add(nameOf(part)).add(snapshot.structureHash(part)));
    for (ColumnRef column : sorted(columns)) {
      ColumnType type = column.type(snapshot.info());
      hash.add("column")
          .add(nameOf(column.part()))
          .add(column.name())
          .add(type.toString())
          .add(snapshot.columnHash(column));
    }
    for (ColumnRef split : sorted(splits)) {
      hash.add("split")
          .add(nameOf(split.part()))
          .add(split.name())
          .add(snapshot.splitHash(split.part(), split.name()));
    }
    return hash.finish();
  }

  private static String nameOf(Part part) {
    return part instanceof Part.Graphs ? "" : part.toString();
  }

  private static List<ColumnRef> sorted(Collection<ColumnRef> refs) {
    return refs.stream()
        .distinct()
        .sorted(
            Comparator.comparing((ColumnRef ref) -> nameOf(ref.part()))
                .thenComparing(ColumnRef::name))
        .toList();
  }
}
