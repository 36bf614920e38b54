package io.graphflux.feed.internal;

import io.graphflux.draw.internal.DrawKeys;
import io.graphflux.draw.internal.EdgeView;
import io.graphflux.draw.internal.Snapshot;
import io.graphflux.frame.Column;
import io.graphflux.frame.ColumnType;
import io.graphflux.frame.ElementType;
import io.graphflux.frame.Frame;
import io.graphflux.graph.GraphInfo;
import io.graphflux.graph.internal.Names;
import io.graphflux.graph.internal.Part;
import io.graphflux.graph.internal.Relations;
import io.graphflux.internal.Messages;
import io.graphflux.live.internal.Change;
import io.graphflux.live.internal.History;
import io.graphflux.live.internal.event.ColumnDraft;
import io.graphflux.live.internal.event.EventData;
import io.graphflux.live.internal.log.Moment;
import io.graphflux.live.internal.log.Note;
import io.graphflux.live.internal.staging.Staging;
import io.graphflux.memory.internal.LongList;
import io.graphflux.sample.Plan;
import io.graphflux.sample.internal.CheckedPlan;
import io.graphflux.sample.internal.Samplers;
import io.graphflux.sample.internal.gather.MissingRows;
import io.graphflux.sample.internal.plan.PlanKey;
import io.graphflux.sample.internal.plan.PlanSpec;
import io.graphflux.sample.internal.plan.SeedParts;
import io.graphflux.sample.internal.plan.SeedTable;
import io.graphflux.stream.internal.source.Thinning;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.IntPredicate;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/**
 * Picks the events of a feed that are seeds, and builds each batch's seed table from them. One
 * thread at a time uses it.
 */
public final class FeedSeeds {
  private static final Set<String> ENDS =
      Set.of(Names.KEY, SeedTable.SOURCE, SeedTable.DESTINATION);

  private final History history;

  private final Plan plan;
  private final Part part;
  private final EventData.Kind kind;
  private final Map<String, ColumnType> labels;
  private final int mix;

  /** The columns that a seed takes from the node or edge that it is or names. */
  private List<String> carried;

  /** As of the last commit that added a type or a column. */
  private GraphInfo graph;

  private long shape = -1;

  /** The column in which a node's event or label may give its seed's time. */
  private final @Nullable String ownTime;

  /** {@code labels} is null unless labels are the seeds. */
  public FeedSeeds(History history, Plan given, @Nullable Map<String, ColumnType> labels, int mix) {
    this.history = history;
    this.labels = labels == null ? Map.of() : labels;
    this.mix = mix;
    graph = history.snapshot(history.latest().commit()).info();
    PlanSpec spec = given.spec();
    if (spec.has(PlanKey.GRAPHS)) {
      throw new IllegalArgumentException("A feed's seeds are nodes or links, not whole graphs.");
    }
    if (spec.has(PlanKey.SAMPLER)) {
      throw PlanKey.SAMPLER.refuse(
          "A feed records batches only of the neighbour sampler, which every release can replay."
              + " Leave it out.");
    }
    Plan sampling =
        given.without(
            List.of(
                PlanKey.SEEDS, PlanKey.IDS, PlanKey.KEYS, PlanKey.SEED_TABLE, PlanKey.DROP_LAST));
    sampling = labels != null || mix > 0 ? sampling.disjoint(true) : sampling;
    if (spec.has(PlanKey.LINKS)) {
      part = new Part.Edges(Relations.named(graph, spec.only(PlanKey.LINKS)));
      plan = sampling.with(PlanKey.LINKS, part.toString());
      ownTime = null;
    } else {
      part = new Part.Nodes(SeedParts.of(spec, graph).toString());
      plan = sampling.nodeType(part.toString());
      ownTime = spec.find(PlanKey.TIME).orElse(null);
    }
    EventData.Kind ofPart = isLinks() ? EventData.Kind.EDGE : EventData.Kind.NODE;
    kind = labels == null ? ofPart : EventData.Kind.LABEL;
    carried = carried();
    if (mix > 0
        && (carried.contains(Recording.MIXED) || this.labels.containsKey(Recording.MIXED))) {
      throw new IllegalArgumentException(
          "Mixing adds the seed field \"mixed\". Rename the label, or leave the column out of the"
              + " plan.");
    }
    for (String name : this.labels.keySet()) {
      if (ENDS.contains(name) || spec.find(PlanKey.TIME).filter(name::equals).isPresent()) {
        throw new IllegalArgumentException(
            "A seed has its own " + Messages.quote(name) + ". Give the label another name.");
      }
    }
  }

  private List<String> carried() {
    Set<String> names = new TreeSet<>();
    plan.spec().find(PlanKey.TIME).ifPresent(names::add);
    if (isLinks()) {
      names.addAll(gathered());
    }
    names.removeIf(
        name -> !part.info(graph).columns().containsKey(name) && !name.equals(Names.EDGE_ID));
    names.removeAll(ENDS);
    names.removeAll(labels.keySet());
    return List.copyOf(names);
  }

  private boolean isTemporal() {
    return plan.spec().has(PlanKey.TIME);
  }

  private boolean isLinks() {
    return part instanceof Part.Edges;
  }

  /** The seeds at which a cut is full. */
  public int batchSize() {
    return plan.spec().batchSize();
  }

  /** Tries the plan and the thinning on a batch without seeds. */
  public void check(Thinning thinning) {
    try (Change change = history.begin()) {
      check(change, thinning);
    }
  }

  private void check(Change change, Thinning thinning) {
    Snapshot latest = history.snapshot(history.latest().commit());
    shape = change.lastReshaping();
    graph = latest.info();
    carried = carried();
    Recording empty = new Draft(change).table();
    Recording marked = mix > 0 ? empty.marked(Column.of(new boolean[0])) : empty;
    CheckedPlan.once(plan, marked.seeds(), latest, Samplers.NEIGHBOR)
        .notices()
        .forEach(LoggerFactory.getLogger(FeedSeeds.class)::info);
    Recordings.thin(marked, 0, thinning, latest);
  }

  /** How many seeds an event or a group has, unless the graph rejects it. */
  public int seedsIn(EventData event) {
    return event.kind() == EventData.Kind.GROUP
        ? (int) event.members().stream().filter(this::isSeed).count()
        : isSeed(event) ? 1 : 0;
  }

  private boolean isSeed(EventData event) {
    if (event.kind() != kind) {
      return false;
    }
    String type = event.type();
    return type == null
        || kind == EventData.Kind.LABEL
        || type.equals(part instanceof Part.Edges edges ? edges.relation().name() : "")
        || type.equals(part.toString());
  }

  public boolean takesLabels() {
    return kind == EventData.Kind.LABEL;
  }

  private List<String> gathered() {
    return plan.spec()
        .find(PlanKey.COLUMNS)
        .orElseGet(() -> CheckedPlan.defaultColumns(graph, plan.spec()));
  }

  /** It fails if the graph's shape has changed so that the plan no longer fits. */
  public Draft start(Change change) {
    if (change.lastReshaping() != shape) {
      check(change, Thinning.NONE);
    }
    return new Draft(change);
  }

  /** The seeds of one change. */
  public final class Draft {
    private final Change change;
    private final List<EventData> events = new ArrayList<>();
    private final LongList ids = new LongList();
    private final LongList seen = new LongList();

    /** By row, the time of a node whose event or label gives none. */
    private final Map<Integer, Long> nodeTimes = new HashMap<>();

    /** The label's columns, and the time that a node's seed may bring. */
    private final Map<String, ColumnDraft> given = new TreeMap<>();

    private Draft(Change change) {
      this.change = change;
      labels.forEach((name, type) -> given.put(name, new ColumnDraft(name, type)));
      if (ownTime != null && (takesLabels() || carried.contains(ownTime))) {
        Part.all(graph).stream()
            .flatMap(each -> Stream.ofNullable(each.info(graph).columns().get(ownTime)))
            .findFirst()
            .map(
                type ->
                    type.timeUnit().map(ColumnType::time).orElse(ColumnType.of(ElementType.INT64)))
            .ifPresent(type -> given.put(ownTime, new ColumnDraft(ownTime, type)));
      }
    }

    /**
     * Adds an event or a group to the change, as {@link Change#addWhole} does, and takes its seeds.
     */
    public void addWhole(EventData event) {
      int count = events.size();
      try {
        change.addWhole(event, this::add);
      } catch (IllegalArgumentException e) {
        IntStream.range(count, events.size()).forEach(nodeTimes::remove);
        events.subList(count, events.size()).clear();
        ids.resize(count);
        seen.resize(count);
        throw e;
      }
    }

    private void add(EventData event) {
      if (event.kind() == EventData.Kind.LABEL) {
        Change.Named named = change.locate(event, isDated(event));
        checkLabel(event, named.part());
        take(event, named.id(), named.moment());
      } else {
        long moment = change.moment();
        Staging.Applied applied = change.add(event);
        if (event.kind() == kind && applied.part().equals(part)) {
          if (ownTime != null && carried.contains(ownTime) && !isDated(event)) {
            nodeTimes.put(events.size(), change.timeNow(part, applied.id(), ownTime));
          }
          take(event, applied.id(), moment);
        }
      }
    }

    private boolean isDated(EventData event) {
      return ownTime != null
          && event
              .values()
              .find(ownTime)
              .filter(time -> !(time instanceof String text && text.isBlank()))
              .isPresent();
    }

    private void take(EventData event, long id, long moment) {
      events.add(event);
      ids.add(id);
      seen.add(isTemporal() ? moment : Moment.after(Moment.lastWholeCommit(moment)));
    }

    private void checkLabel(EventData label, Part named) {
      if (!named.equals(part)) {
        throw new IllegalArgumentException(
            "The label is of "
                + Messages.quote(named)
                + ", and the plan's seeds are of "
                + Messages.quote(part)
                + ".");
      }
      List<String> names = List.of(label.values().names());
      for (int i = 0; i < names.size(); i++) {
        Messages.named(given, names.get(i), "label column").check(label.values().values()[i]);
      }
      if (!labels.isEmpty() && Collections.disjoint(names, labels.keySet())) {
        throw new IllegalArgumentException(
            "The label has no value. Give it one of: " + Messages.list(labels.keySet()) + ".");
      }
      if (ownTime != null && !carried.contains(ownTime) && !isDated(label)) {
        throw new IllegalArgumentException(
            "The plan is temporal, and the node has no time. Give the label a "
                + Messages.quote(ownTime)
                + ".");
      }
    }

    /** The batch to record, unless there was no seed. */
    public Optional<Recording> finish() {
      return events.isEmpty()
          ? Optional.empty()
          : Optional.of(table())
              .map(own -> mix > 0 ? Mixer.mix(own, mix, history, change) : own)
              .map(batch -> LateSeeds.drop(batch, gathered(), history))
              .filter(batch -> batch.size() > 0);
    }

    private Recording table() {
      long[] moments = Arrays.copyOf(seen.array(), seen.size());
      long[] rows = Arrays.copyOf(ids.array(), ids.size());
      Map<String, Column> columns =
          new TreeMap<>(change.columns(part, rows, moments, carried).columns());
      given.forEach(
          (name, draft) -> {
            Column otherwise = columns.get(name);
            for (int row = 0; row < events.size(); row++) {
              Object value = events.get(row).values().find(name).orElse(null);
              if (otherwise != null && !isDated(events.get(row))) {
                value = nodeTimes.getOrDefault(row, otherwise.getLong(row));
              }
              draft.add(value);
            }
            columns.put(name, draft.toColumn());
          });
      hideUnknown(columns, rows, moments);
      List<int[]> nodes = Arrays.stream(rows).mapToObj(id -> change.nodesOf(part, id)).toList();
      List<String> names =
          isLinks() ? List.of(SeedTable.SOURCE, SeedTable.DESTINATION) : List.of(Names.KEY);
      IntStream.range(0, names.size())
          .forEach(
              end ->
                  columns.put(
                      names.get(end),
                      Column.of(nodes.stream().mapToInt(each -> each[end]).toArray())));
      return new Recording(
          Note.FORMAT,
          DrawKeys.SAMPLER_VERSION,
          view(),
          plan,
          Frame.of(events.size(), columns),
          moments);
    }

    /**
     * A seed's columns that {@code --known-at} names are hidden until their time, as anyone's are.
     */
    private void hideUnknown(Map<String, Column> columns, long[] rows, long[] moments) {
      PlanSpec spec = plan.spec();
      String clock = spec.find(PlanKey.TIME).orElse("");
      Column seedTimes = columns.get(clock);
      spec.get(PlanKey.KNOWN_AT)
          .forEach(
              (name, time) -> {
                if (!part.info(graph).columns().keySet().containsAll(List.of(name, time))) {
                  return;
                }
                Column known = change.columns(part, rows, moments, List.of(time)).column(time);
                IntPredicate isLater =
                    row ->
                        seedTimes == null
                            || EdgeView.isMissing(known.getLong(row))
                            || known.getLong(row)
                                > seedTimes.getLong(row) - (spec.get(PlanKey.INCLUSIVE) ? 0 : 1);
                Stream.of(name, time)
                    .filter(
                        each ->
                            carried.contains(each)
                                && !each.equals(Names.LABEL)
                                && !each.equals(clock))
                    .forEach(
                        each ->
                            columns.computeIfPresent(
                                each, (same, column) -> MissingRows.hiding(column, isLater)));
              });
    }

    private Recording.View view() {
      if (isTemporal()) {
        return Recording.View.BY_EVENT;
      }
      if (takesLabels() && !isLinks()) {
        return Recording.View.WITH_OWN_EDGES;
      }
      return takesLabels() || mix > 0 ? Recording.View.BY_SEED : Recording.View.BEFORE;
    }
  }
}
