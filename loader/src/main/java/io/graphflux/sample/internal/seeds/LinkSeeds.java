package io.graphflux.sample.internal.seeds;

import io.graphflux.draw.internal.Frontier;
import io.graphflux.draw.internal.Snapshot;
import io.graphflux.frame.Column;
import io.graphflux.graph.Relation;
import io.graphflux.graph.internal.Names;
import io.graphflux.memory.internal.IntList;
import io.graphflux.memory.internal.PairTable;
import io.graphflux.sample.internal.gather.Draft;
import io.graphflux.sample.internal.gather.Fields;
import io.graphflux.sample.internal.plan.Corrections;
import io.graphflux.sample.internal.plan.PlanSpec;
import io.graphflux.sample.internal.visibility.Clock;
import io.graphflux.sample.internal.visibility.EdgeVisibility;
import io.graphflux.sample.internal.visibility.Supervision;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** SeedSource that are links. A batch starts from their ends and their negatives. */
public final class LinkSeeds implements SeedSource {
  private final Clock clock;
  private final LinkList list;
  private final Supervision supervision;
  private final Negatives negatives;
  private final LinkFields output;
  private final boolean disjoint;

  public LinkSeeds(
      LinkList list,
      Snapshot snapshot,
      Clock clock,
      EdgeVisibility sight,
      @Nullable TableRows table,
      Corrections corrections) {
    this.list = list;
    this.clock = clock;
    PlanSpec plan = list.resolved();
    disjoint = plan.isDisjoint();
    supervision = new Supervision(plan, snapshot.info(), list.relation(), clock, corrections);
    negatives = Negatives.of(list, snapshot, clock, sight, table, corrections);
    Column labels =
        table != null && table.rest().containsKey(Names.EDGE_LABEL)
            ? table.take(Names.EDGE_LABEL)
            : null;
    output = new LinkFields(plan, list.relation(), negatives, labels);
  }

  @Override
  public long count() {
    return list.count();
  }

  @Override
  public PlanSpec resolved() {
    return supervision.resolve(list.resolved());
  }

  @Override
  public List<String> notices() {
    return supervision.notice().stream().toList();
  }

  @Override
  public void addFields(Fields fields, List<String> columns) {
    list.addFields(fields, columns);
    output.addTo(fields);
  }

  @Override
  public Start start(long[] positions, long batchKey, Draft draft) {
    LinkList.Links links = list.at(positions, draft);
    Frontier.Spans spans = links.times() == null ? null : clock.spans(links.times());
    long[] latest = new long[links.count()];
    Arrays.setAll(latest, row -> spans == null ? clock.latest() : spans.latest()[row]);
    Negatives.Drawn drawn = negatives.draw(positions, links, latest, batchKey);

    Relation relation = list.relation();
    boolean oneType = relation.source().equals(relation.destination());
    Ends sources = new Ends();
    Ends destinations = oneType ? sources : new Ends();
    int[] source = sources.add(links.sources(), 0, 1);
    int[] positive = destinations.add(links.destinations(), 1, 1);
    int[] negative = destinations.add(drawn.nodeIds(), 2, negatives.perLink());
    int perLink = negatives.perLink();
    int[] negativeSource =
        drawn.sources() == null ? null : sources.add(drawn.sources(), 2 + perLink, perLink);
    Map<String, Nodes> nodes = new HashMap<>(Map.of(relation.source(), sources.finish()));
    nodes.computeIfAbsent(relation.destination(), type -> destinations.finish());
    output.put(
        positions,
        source,
        positive,
        new Negatives.Drawn(negativeSource, negative, drawn.valid()),
        draft);
    LinkList.Links byEnd =
        spans == null
            ? links
            : links.repeated(2 + (negativeSource == null ? perLink : 2 * perLink));
    return new Start(
        nodes,
        byEnd.times() == null ? null : clock.spans(byEnd.times()),
        view -> supervision.hiddenIn(view, byEnd));
  }

  /**
   * The seed nodes of one type. As in PyG, they are sorted and merged unless the batch is disjoint,
   * where each is a seed with a subgraph of its own: the k-th end of link i of n has row k * n + i.
   */
  private final class Ends {
    private final IntList ids = new IntList();
    private final IntList seedRows = new IntList();
    private final List<int[]> localIndices = new ArrayList<>();

    /**
     * Adds the ends from {@code firstEnd} on, so many to a link, and gives an array that {@link
     * #finish} fills with their local indices.
     */
    int[] add(int[] nodeIds, int firstEnd, int perLink) {
      int[] local = new int[nodeIds.length];
      for (int i = 0; i < nodeIds.length; i++) {
        local[i] = ids.size();
        ids.add(nodeIds[i]);
        seedRows.add((firstEnd + i % perLink) * (nodeIds.length / perLink) + i / perLink);
      }
      localIndices.add(local);
      return local;
    }

    Nodes finish() {
      if (disjoint) {
        return new Nodes(ids.toArray(), seedRows.toArray());
      }
      long[] sorted = new long[ids.size()];
      Arrays.setAll(sorted, place -> PairTable.pair(ids.array()[place], place));
      Arrays.sort(sorted);
      IntList merged = new IntList();
      int[] mergedAt = new int[sorted.length];
      for (long end : sorted) {
        if (merged.size() == 0 || merged.get(merged.size() - 1) != PairTable.high(end)) {
          merged.add(PairTable.high(end));
        }
        mergedAt[PairTable.low(end)] = merged.size() - 1;
      }
      localIndices.forEach(local -> Arrays.setAll(local, i -> mergedAt[local[i]]));
      return new Nodes(merged.toArray(), new int[0]);
    }
  }
}
