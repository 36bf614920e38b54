package io.graphflux.sample.internal.seeds;

import io.graphflux.draw.internal.Snapshot;
import io.graphflux.graph.Relation;
import io.graphflux.graph.internal.Part;
import io.graphflux.memory.internal.IntList;
import io.graphflux.memory.internal.LongList;
import io.graphflux.memory.internal.PairTable;
import io.graphflux.sample.internal.plan.PlanKey;
import io.graphflux.sample.internal.plan.PlanSpec;
import io.graphflux.sample.internal.plan.SeedList;
import io.graphflux.sample.internal.plan.SeedTable;
import io.graphflux.sample.internal.visibility.Clock;
import java.util.Arrays;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The seed links of a plan: edges of its relation, or the rows of its table. */
final class LinkList {
  private final Snapshot snapshot;
  private final Clock clock;
  private final Part.Edges part;
  private final @Nullable TableRows table;
  private final PlanSpec resolved;

  /** From positions to edge ids; for a table, to its rows. */
  private final SeedList list;

  private final Function<long[], Snapshot.Ends> endsOf;

  /**
   * One batch's links.
   *
   * @param times null unless the plan is temporal
   */
  public record Links(long[] ids, int[] sources, int[] destinations, long @Nullable [] times) {
    int count() {
      return sources.length;
    }
  }

  LinkList(
      PlanSpec plan, Relation relation, Snapshot snapshot, Clock clock, @Nullable TableRows table) {
    this.snapshot = snapshot;
    this.clock = clock;
    this.table = table;
    part = new Part.Edges(relation);
    PlanSpec named = plan.with(PlanKey.LINKS, relation.toString());
    Part source = new Part.Nodes(relation.source());
    Part destination = new Part.Nodes(relation.destination());
    if (table == null) {
      list = SeedList.of(plan, part, snapshot);
      resolved = named.with(PlanKey.SEEDS, list.split());
      endsOf = ids -> snapshot.ends(relation, ids);
      clock.checkSeedsHaveTimes(part, source, destination);
    } else {
      int[] sources = table.takeNodes(SeedTable.SOURCE, relation.source());
      int[] destinations = table.takeNodes(SeedTable.DESTINATION, relation.destination());
      resolved = named;
      list = new SeedList(part, "", table.count(), rows -> rows);
      endsOf =
          rows ->
              new Snapshot.Ends(SeedList.take(sources, rows), SeedList.take(destinations, rows));
      if (!table.hasTimes()) {
        clock.checkSeedsHaveTimes(source, destination);
      }
    }
  }

  Relation relation() {
    return part.relation();
  }

  SeedList list() {
    return list;
  }

  long count() {
    return list.count();
  }

  PlanSpec resolved() {
    return resolved;
  }

  /** The distinct links of a seed table as sorted pairs, or none if the seeds are edges. */
  long[] pairsOfTable() {
    if (table == null) {
      return new long[0];
    }
    Snapshot.Ends ends = endsOf.apply(LongStream.range(0, count()).toArray());
    long[] pairs = new long[(int) count()];
    Arrays.setAll(pairs, row -> PairTable.pair(ends.sources()[row], ends.destinations()[row]));
    Arrays.sort(pairs);
    return IntStream.range(0, pairs.length)
        .filter(i -> i == 0 || pairs[i] != pairs[i - 1])
        .mapToLong(i -> pairs[i])
        .toArray();
  }

  /** The first call may have to expand the edges, which should not hold up the first batch. */
  void prepare() {
    if (table == null) {
      snapshot.ends(relation(), new long[0]);
    }
  }

  Links at(long[] positions) {
    long[] ids = list.idsAt().apply(positions);
    Snapshot.Ends ends = endsOf.apply(ids);
    long[] times = null;
    if (clock.isTemporal()) {
      times =
          (table == null ? clock.timesOf(part, new LongList(ids)) : table.timesAt(ids))
              .or(() -> laterOf(ends))
              .orElseGet(() -> clock.timesAsOf(ids.length));
    }
    return new Links(ids, ends.sources(), ends.destinations(), times);
  }

  private Optional<long[]> laterOf(Snapshot.Ends ends) {
    return Stream.of(
            clock.timesOf(new Part.Nodes(relation().source()), new IntList(ends.sources())),
            clock.timesOf(
                new Part.Nodes(relation().destination()), new IntList(ends.destinations())))
        .flatMap(Optional::stream)
        .reduce(
            (one, other) ->
                IntStream.range(0, one.length)
                    .mapToLong(i -> Math.max(one[i], other[i]))
                    .toArray());
  }
}
