package io.graphflux.sample.internal.plan;

import io.graphflux.draw.internal.DrawKeys;
import io.graphflux.draw.internal.EdgeView;
import io.graphflux.draw.internal.Snapshot;
import io.graphflux.frame.ColumnType;
import io.graphflux.graph.GraphInfo;
import io.graphflux.graph.internal.ColumnRef;
import io.graphflux.graph.internal.Names;
import io.graphflux.graph.internal.Part;
import io.graphflux.graph.internal.SplitEnd;
import io.graphflux.internal.Sha256;
import io.graphflux.sample.internal.visibility.Clock;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.stream.Stream;

/**
 * What fixes a stream's batches.
 *
 * @param plan the plan's id
 * @param reads a hash of only those parts of the graph that the plan reads
 */
public record Identity(String plan, String reads, int sampler) {
  public static Identity of(
      String plan,
      Snapshot snapshot,
      Collection<ColumnRef> columns,
      Collection<ColumnRef> splits,
      boolean graphs) {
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
    return new Identity(plan, hash.finish(), DrawKeys.SAMPLER_VERSION);
  }

  /** For a resolved plan, which gathers these columns through these views. */
  public static Identity of(
      PlanSpec plan,
      Snapshot snapshot,
      List<ColumnRef> gathered,
      List<EdgeView> views,
      Clock clock,
      Corrections corrections) {
    GraphInfo graph = snapshot.info();
    List<ColumnRef> columns = new ArrayList<>(gathered);
    List<ColumnRef> splits = new ArrayList<>();
    for (Part part : Part.all(graph)) {
      Stream.ofNullable(clock.columnOf(part))
          .forEach(time -> columns.add(new ColumnRef(part, time)));
    }
    if (clock.column() != null
        && corrections.mayScan()
        && columns.stream().anyMatch(snapshot::wasUpdated)) {
      corrections.add(Correction.UPDATES);
    }
    Part seeds = SeedParts.of(plan, graph);
    if (plan.has(PlanKey.KEYS) || plan.has(PlanKey.SEED_TABLE)) {
      SeedParts.endsOf(seeds).stream()
          .filter(nodes -> nodes.info(graph).columns().containsKey(Names.KEY))
          .forEach(nodes -> columns.add(new ColumnRef(nodes, Names.KEY)));
    }
    for (EdgeView view : views) {
      Part edges = new Part.Edges(view.relation());
      Stream.ofNullable(view.weight()).forEach(weight -> columns.add(new ColumnRef(edges, weight)));
      Stream.ofNullable(view.splits())
          .flatMap(List::stream)
          .forEach(split -> splits.add(new ColumnRef(edges, split)));
    }
    plan.find(PlanKey.SEEDS)
        .filter(seeds.info(graph).splits()::containsKey)
        .ifPresent(split -> splits.add(new ColumnRef(seeds, split)));
    Identity identity =
        of(corrections.idOf(plan), snapshot, columns, splits, plan.has(PlanKey.GRAPHS));
    return clock.splitEnd().map(identity::endingAt).orElse(identity);
  }

  private Identity endingAt(SplitEnd end) {
    return new Identity(
        plan, new Sha256().add(reads).add(end.column()).add(end.end()).finish(), sampler);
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
