package io.graphflux.sample.internal.seeds;

import static java.util.Objects.requireNonNull;

import io.graphflux.draw.internal.Content;
import io.graphflux.draw.internal.DrawKeys;
import io.graphflux.draw.internal.EdgeView;
import io.graphflux.draw.internal.Exclusions;
import io.graphflux.draw.internal.Snapshot;
import io.graphflux.frame.Column;
import io.graphflux.graph.Relation;
import io.graphflux.graph.internal.ColumnRef;
import io.graphflux.graph.internal.Names;
import io.graphflux.graph.internal.Part;
import io.graphflux.sample.internal.block.Scope;
import io.graphflux.sample.internal.gather.Draft;
import io.graphflux.sample.internal.gather.Fields;
import io.graphflux.sample.internal.plan.Corrections;
import io.graphflux.sample.internal.plan.PlanKey;
import io.graphflux.sample.internal.plan.PlanSpec;
import io.graphflux.sample.internal.plan.SeedList;
import io.graphflux.sample.internal.plan.SeedParts;
import io.graphflux.sample.internal.visibility.Clock;
import io.graphflux.sample.internal.visibility.EdgeVisibility;
import io.graphflux.sample.internal.visibility.Supervision;
import java.io.ByteArrayOutputStream;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Seeds that are links. A batch starts from their ends and their negatives. */
public final class LinkSeeds implements SeedSource {
  private final Clock clock;
  private final @Nullable TableRows table;
  private final EdgeVisibility visibility;
  private final List<OfRelation> relations = new ArrayList<>();
  private final List<SeedList> lists;
  private final PlanSpec resolved;

  private record OfRelation(
      LinkList links, Supervision supervision, Negatives negatives, LinkFields output) {}

  public LinkSeeds(
      PlanSpec plan,
      Snapshot snapshot,
      Clock clock,
      @Nullable TableRows table,
      Corrections corrections) {
    this.clock = clock;
    this.table = table;
    List<Part> parts = SeedParts.all(plan, snapshot.info());
    List<LinkList> all =
        parts.stream()
            .map(part -> new LinkList(plan, ((Part.Edges) part).relation(), snapshot, clock, table))
            .toList();
    lists = all.stream().map(LinkList::list).toList();
    PlanSpec named =
        MixedSeeds.withSplit(plan, lists)
            .with(PlanKey.LINKS, parts.stream().map(Part::toString).toList());
    visibility = new EdgeVisibility(named, snapshot, clock, corrections);
    for (LinkList links : all) {
      Supervision supervision =
          new Supervision(links.resolved(), snapshot.info(), links.relation(), corrections);
      Negatives negatives = Negatives.of(links, snapshot, clock, visibility, table, corrections);
      Column labels =
          table != null && table.rest().containsKey(Names.EDGE_LABEL)
              ? table.take(Names.EDGE_LABEL)
              : null;
      relations.add(
          new OfRelation(
              links,
              supervision,
              negatives,
              new LinkFields(links.resolved(), links.relation(), negatives, labels)));
      links.prepare();
    }
    resolved = relations.get(0).supervision.resolve(named);
  }

  /** What the seeds see, which their negatives depend on. */
  public EdgeVisibility visibility() {
    return visibility;
  }

  @Override
  public List<SeedList> lists() {
    return lists;
  }

  @Override
  public Map<String, Integer> nodesForEach() {
    Map<String, Integer> most = new HashMap<>();
    for (OfRelation each : relations) {
      Relation relation = each.links.relation();
      int destinations = 1 + each.negatives.perLink();
      int sources = resolved.has(PlanKey.NEGATIVE_PAIRS) ? destinations : 1;
      most.merge(relation.source(), sources, Math::max);
      most.merge(
          relation.destination(),
          destinations + (relation.source().equals(relation.destination()) ? sources : 0),
          Math::max);
    }
    return most;
  }

  @Override
  public PlanSpec resolved() {
    return resolved;
  }

  @Override
  public List<ColumnRef> reads() {
    return resolved.find(PlanKey.NEGATIVE_WEIGHT).stream()
        .flatMap(
            column ->
                relations.stream()
                    .map(
                        each ->
                            new ColumnRef(
                                new Part.Nodes(each.links.relation().destination()), column)))
        .toList();
  }

  @Override
  public List<String> notices() {
    return relations.stream().flatMap(each -> each.supervision.notice().stream()).toList();
  }

  @Override
  public void addFields(Fields fields, List<String> columns) {
    MixedSeeds.addTypeField(fields, lists);
    if (clock.isTemporal()) {
      fields.add(Scope.SEEDS, "", Names.SEED_TIME, Fields.INT64);
    }
    if (table != null) {
      table.addFields(fields);
    } else {
      // Relations have different columns, so mixed seeds bring only the id by which to find them.
      fields.gather(
          Scope.SEEDS,
          "",
          lists.get(0).part(),
          lists.size() == 1 ? columns : List.of(Names.EDGE_ID));
    }
    relations
        .get(0)
        .output
        .validType()
        .ifPresent(type -> fields.add(Scope.SEEDS, "", Names.NEGATIVE_VALID, type));
    relations.forEach(each -> each.output.addTo(fields));
  }

  @Override
  public Start start(long[] positions, long batchKey, Draft draft) {
    List<long[]> divided = MixedSeeds.divide(positions, lists);
    Round round = new Round(positions.length, draft);
    for (int i = 0; i < relations.size(); i++) {
      round.add(relations.get(i), divided.get(i), DrawKeys.ofLinks(batchKey, i));
    }
    MixedSeeds.putTypes(divided, draft);
    return round.finish();
  }

  /** One batch's links, relation after relation. */
  private final class Round {
    private final int count;
    private final Draft draft;
    private final int perLink = relations.get(0).negatives.perLink();
    private final Map<String, LinkEnds> ends = new HashMap<>();
    private final List<LinkList.Links> found = new ArrayList<>();
    private final ByteArrayOutputStream valid = new ByteArrayOutputStream();

    /** These run once the ends have their local indices. */
    private final List<Runnable> outputs = new ArrayList<>();

    private int first;

    Round(int count, Draft draft) {
      this.count = count;
      this.draft = draft;
    }

    void add(OfRelation of, long[] positions, long key) {
      LinkList.Links links = of.links.at(positions);
      long[] latest = new long[links.count()];
      Arrays.fill(latest, clock.latest());
      Negatives.Drawn drawn =
          of.negatives.draw(
              positions,
              links,
              links.times() == null ? latest : clock.spans(links.times()).latest(),
              key);
      LinkEnds sources = endsOf(of.links.relation().source());
      LinkEnds destinations = endsOf(of.links.relation().destination());
      int[] source = sources.add(links.sources(), first, 0, 1);
      int[] positive = destinations.add(links.destinations(), first, 1, 1);
      int[] negative = destinations.add(drawn.nodeIds(), first, 2, perLink);
      int[] negativeSource =
          drawn.sources() == null
              ? null
              : sources.add(drawn.sources(), first, 2 + perLink, perLink);
      outputs.add(
          () ->
              of.output.put(
                  positions,
                  source,
                  positive,
                  new Negatives.Drawn(negativeSource, negative, drawn.valid()),
                  draft));
      valid.writeBytes(drawn.valid());
      found.add(links);
      first += links.count();
    }

    private LinkEnds endsOf(String type) {
      return ends.computeIfAbsent(type, absent -> new LinkEnds(count));
    }

    Start finish() {
      Map<String, Nodes> nodes = new HashMap<>();
      ends.forEach((type, own) -> nodes.put(type, own.finish(resolved.isDisjoint())));
      outputs.forEach(Runnable::run);
      long[] ids = MixedSeeds.joined(found.stream().map(LinkList.Links::ids).toList());
      if (table == null) {
        draft.putSeeds(Names.EDGE_ID, ids);
      } else {
        table.put(ids, draft);
      }
      if (resolved.has(PlanKey.NEGATIVES)) {
        draft.put(
            Scope.SEEDS,
            "",
            Names.NEGATIVE_VALID,
            Content.of(valid.toByteArray()).inRowsOf(perLink));
      }
      if (!clock.isTemporal()) {
        return new Start(nodes, null, view -> Exclusions.ofBatch(hiddenIn(view, 1)));
      }
      long[] times =
          MixedSeeds.joined(found.stream().map(links -> requireNonNull(links.times())).toList());
      draft.put(Scope.SEEDS, "", Names.SEED_TIME, Content.of(times));
      int endsOfALink = 2 + perLink * (resolved.has(PlanKey.NEGATIVE_PAIRS) ? 2 : 1);
      long[] byEnd = MixedSeeds.joined(Collections.nCopies(endsOfALink, times));
      return new Start(
          nodes,
          clock.spans(byEnd),
          view ->
              Exclusions.ofEachSeed(
                  hiddenIn(view, endsOfALink),
                  clock.columnOf(new Part.Edges(view.relation())) == null ? null : byEnd));
    }

    /** The links of each relation at their rows, in so many copies of all links. */
    private List<Exclusions.Pairs> hiddenIn(EdgeView view, int copies) {
      List<Exclusions.Pairs> hidden = new ArrayList<>();
      for (int i = 0, row = 0; i < found.size(); row += found.get(i++).count()) {
        hidden.addAll(
            relations
                .get(i)
                .supervision
                .hiddenIn(
                    view,
                    atRows(found.get(i).sources(), row, copies),
                    atRows(found.get(i).destinations(), row, copies)));
      }
      return hidden;
    }

    private int[] atRows(int[] nodes, int row, int copies) {
      int[] all = new int[copies * count];
      Arrays.fill(all, -1);
      for (int copy = 0; copy < copies; copy++) {
        System.arraycopy(nodes, 0, all, copy * count + row, nodes.length);
      }
      return all;
    }
  }
}
