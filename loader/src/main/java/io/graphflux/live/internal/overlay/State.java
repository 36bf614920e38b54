package io.graphflux.live.internal.overlay;

import static java.util.Objects.requireNonNull;

import io.graphflux.draw.internal.EdgeView;
import io.graphflux.draw.internal.GraphSnapshot;
import io.graphflux.draw.internal.ViewCache;
import io.graphflux.graph.Graph;
import io.graphflux.graph.Relation;
import io.graphflux.graph.internal.ColumnRef;
import io.graphflux.graph.internal.Part;
import io.graphflux.graph.internal.Relations;
import io.graphflux.internal.Messages;
import io.graphflux.live.internal.event.AppendOnlyList;
import io.graphflux.live.internal.event.GrowingRows;
import io.graphflux.live.internal.log.Addition;
import io.graphflux.live.internal.log.Commit;
import io.graphflux.live.internal.log.Erasure;
import io.graphflux.live.internal.log.Log;
import io.graphflux.live.internal.log.Moment;
import io.graphflux.live.internal.log.Section;
import io.graphflux.live.internal.log.Steps;
import io.graphflux.live.internal.log.Version;
import io.graphflux.live.internal.log.VersionGoneException;
import io.graphflux.memory.internal.Lifetime;
import io.graphflux.memory.internal.Search;
import io.graphflux.memory.internal.Space;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * A live graph in memory: the graph that compaction last stored, with the later commits on top.
 * Each compaction replaces it by another that gives the same batches. The caller pins its {@link
 * #lifetime}.
 */
public final class State {

  /** What a row on the heap takes beside its values, roughly. */
  private static final int ROW_BYTES = 56;

  /** In the order of the commits that added them, with node types first. So none ever moves. */
  public final List<Table> tables = new CopyOnWriteArrayList<>();

  public final ErasedNodes erased = new ErasedNodes(tables);
  public final long floor;
  public final long folded;

  private final Lifetime lifetime;
  private final TableContext basis;

  /** The stored graph, with any types and columns that were added since. */
  private volatile Graph graph;

  private volatile GraphSnapshot stored;
  private volatile Watermarks clocks;
  private final Map<Part, Table> byPart = new ConcurrentHashMap<>();
  private final Map<EdgeTable, EdgeTable> reverses = new ConcurrentHashMap<>();
  private final Set<ColumnRef> expected = ConcurrentHashMap.newKeySet();
  private final AppendOnlyList<Entry> entries = new AppendOnlyList<>();

  private final ViewCache<StoredView> views = new ViewCache<>(view -> view.edges.copiedBytes());

  private volatile Map<String, Long> offsets;
  private long heapRows;
  private volatile long heapBytes;

  /** Those of the latest version. They are not known until a commit has had or needed them. */
  private volatile long @Nullable [] watermarks;

  /** {@code added} has, by table, the steps at which its rows came. */
  private record Entry(Version version, Log.Place place, Steps[] added) {}

  /** The scratch holds its updates and removals, and the caller frees it with the lifetime. */
  public State(Graph graph, Checkpoint checkpoint, Lifetime lifetime, Space scratch) {
    this.lifetime = lifetime;
    this.graph = graph;
    basis = new TableContext(checkpoint, scratch);
    floor = checkpoint.floor();
    folded = checkpoint.folded();
    offsets = Objects.requireNonNullElse(checkpoint.offsets(), Map.of());
    stored = new GraphSnapshot(graph);
    makeTables();
    clocks = new Watermarks(tables);
  }

  /** Gives each of the graph's parts and columns its table or place, unless it has one. */
  private void makeTables() {
    for (Part part :
        Part.all(graph.info()).stream().sorted(Comparator.comparingLong(basis::since)).toList()) {
      Table known = byPart.get(part);
      if (known == null) {
        Table table =
            part instanceof Part.Edges edges
                ? new EdgeTable(edges.relation(), tables.size(), graph, basis, this::nodes)
                : new NodeTable(
                    part.toString(), tables.size(), graph.nodeSet(part.toString()), basis, erased);
        byPart.put(part, table);
        tables.add(table);
      } else {
        known.takeNewColumns(
            part instanceof Part.Edges edges
                ? graph.edges(edges.relation())
                : graph.nodes(part.toString()));
      }
    }
  }

  public Graph graph() {
    return graph;
  }

  public GraphSnapshot stored() {
    return stored;
  }

  public Watermarks clocks() {
    return clocks;
  }

  /** A version's node types and relations. */
  public List<Table> tablesAt(long commit) {
    return tables.stream().filter(table -> table.since <= commit).toList();
  }

  /** The last commit that added a type or a column, or 0. */
  public long lastReshaping() {
    return basis.since().values().stream().mapToLong(Long::longValue).max().orElse(0);
  }

  /** Whether its files may still hold what a commit has ordered to be erased. */
  public boolean isErasureDue() {
    return erased.lastOrder() > folded;
  }

  public Lifetime lifetime() {
    return lifetime;
  }

  /** Frees it once no reader has it pinned. */
  public void close() {
    lifetime.close();
  }

  public Table table(Part part) {
    return Messages.named(byPart, part, "node type or relation");
  }

  public NodeTable nodes(String type) {
    return (NodeTable) table(new Part.Nodes(type));
  }

  public EdgeTable edges(Relation relation) {
    return (EdgeTable) table(new Part.Edges(relation));
  }

  public EdgeTable reverseOf(EdgeTable table) {
    return reverses.computeIfAbsent(
        table,
        absent ->
            edges(
                Relations.reverse(graph.info(), table.relation)
                    .orElseThrow(
                        () ->
                            new IllegalArgumentException(
                                "No relation is the reverse of "
                                    + table.relation
                                    + ", so its events go one way."))));
  }

  public boolean isEmpty() {
    return entries.size() == 0;
  }

  public Version latest() {
    return entries.get(entries.size() - 1).version;
  }

  public Version version(long commit) {
    return entry(commit).version;
  }

  public Log.Place place(long commit) {
    return entry(commit).place;
  }

  private Entry entry(long commit) {
    if (commit < floor) {
      throw new VersionGoneException("Version " + commit, floor);
    }
    if (commit - floor >= entries.size()) {
      throw new IllegalArgumentException(
          "There is no version " + commit + " yet: the latest is " + latest().commit() + ".");
    }
    return entries.get((int) (commit - floor));
  }

  /** The first commit from {@code from} on whose version passes a test, or one past the latest. */
  public long firstCommit(long from, Predicate<Version> holds) {
    return Search.first(from, latest().commit() + 1, commit -> holds.test(version(commit)));
  }

  /** How many ids a table had given out before a moment. */
  public long idsBefore(Table table, long moment) {
    long whole = Moment.lastWholeCommit(moment);
    int step = Moment.step(moment);
    return version(whole).added(table.index)
        + (step == 0 || table.since > whole
            ? 0
            : entry(whole + 1).added[table.index].rowsBefore(step));
  }

  /** The moment at which a commit added a row. */
  public long arrivalOf(Table table, long id, long commit) {
    int row = (int) (id - version(commit - 1).added(table.index));
    return Moment.of(commit, entry(commit).added[table.index].stepOf(row));
  }

  /** For the thread that applies commits. */
  public long[] watermarks() {
    long[] known = watermarks;
    if (known == null) {
      known = clocks.scan(latest());
      watermarks = known;
    }
    return known;
  }

  /** Some times by clock, with the watermark in place of any that may be an erased value. */
  long[] withoutErased(long[] times) {
    long[] marks = watermarks;
    return marks == null
        ? times
        : IntStream.range(0, times.length)
            .mapToLong(
                clock ->
                    times[clock] != Erasure.UNKNOWN_TIME
                            && erased.keepsWatermarksOf(clocks.names().get(clock))
                        ? times[clock]
                        : Watermarks.of(marks, clock))
            .toArray();
  }

  public Map<String, Long> offsets() {
    return offsets;
  }

  /** The sections of a commit that is applied, or is the next. */
  public Map<Integer, Section> sectionsOf(Commit commit) {
    return commit.sections(part -> tables.get(part).typesAt(commit.version().commit()));
  }

  /** Takes in the next commit, or first that of the floor, and then shows it to readers. */
  public void apply(Commit commit, Map<Integer, Section> sections, Log.Place place) {
    long number = commit.version().commit();
    long[] marks = commit.watermarks().orElse(watermarks);
    if (number > floor) {
      reshape(number, commit.additions());
      erased.take(commit);
      if (marks == null && sections.values().stream().anyMatch(Section::hasUpdates)) {
        marks = watermarks();
      }
      Watermarks.UpdateTimes times =
          clocks.new UpdateTimes(marks == null ? new long[0] : marks, sections);
      sections.forEach(
          (part, section) ->
              tables
                  .get(part)
                  .apply(
                      number, section, number <= folded, (id, step) -> times.of(part, id, step)));
      erased.settle(commit, folded);
    }
    watermarks = marks == null ? null : clocks.after(marks, sections);
    if (number > folded) {
      sections.values().forEach(this::countHeap);
    }
    if ((number > folded || basis.checkpoint().offsets() == null) && !commit.offsets().isEmpty()) {
      Map<String, Long> all = new HashMap<>(offsets);
      all.putAll(commit.offsets());
      offsets = Collections.unmodifiableMap(all);
    }
    Steps[] added = new Steps[tables.size()];
    Arrays.fill(added, Steps.NONE);
    sections.forEach((part, section) -> added[part] = Steps.of(section.addedAt));
    entries.add(new Entry(commit.version(), place, added));
  }

  private void reshape(long commit, List<Addition> additions) {
    List<Addition> parts = additions.stream().filter(each -> each.newClass() == null).toList();
    if (!parts.isEmpty() && commit > folded) {
      parts.forEach(each -> basis.note(each, commit));
      graph = Widening.of(graph, parts, basis.scratch());
      stored = new GraphSnapshot(graph);
      makeTables();
      clocks = new Watermarks(tables);
      reverses.clear();
      // They were made without the new columns, of which one may be their time.
      views.clear();
    }
    for (Addition each : additions) {
      if (each.newClass() != null) {
        table(each.toPart())
            .column(requireNonNull(each.column()))
            .addClass(commit, each.newClass());
      }
    }
  }

  private void countHeap(Section section) {
    long rows = (long) section.added + section.removed.size();
    heapRows += rows;
    heapBytes =
        heapBytes
            + rows * ROW_BYTES
            + section.columns.stream().mapToLong(GrowingRows::byteSize).sum();
  }

  /** The rows that commits have added or removed since the last compaction. For the writer. */
  public long heapRows() {
    return heapRows;
  }

  public long heapBytes() {
    return heapBytes;
  }

  /**
   * The stored edges through a view. Making one may take a pass over them, and holds up no other.
   */
  public StoredView view(EdgeView view) {
    return views.get(view.relation(), view, absent -> new StoredView(stored.visible(view)));
  }

  public void expect(List<EdgeView> opened, boolean edgeIds, List<ColumnRef> columns) {
    expected.addAll(columns);
    stored.expect(opened, edgeIds, columns);
  }

  /** Prepares what readers of another state use, so that none waits when this one takes over. */
  public void prepareLike(State other) {
    List<EdgeView> used = new ArrayList<>(other.views.views());
    // The other may have gone on to a later shape.
    used.removeIf(view -> !byPart.containsKey(new Part.Edges(view.relation())));
    used.forEach(this::view);
    expect(
        used,
        true,
        other.expected.stream()
            .filter(
                column ->
                    byPart.containsKey(column.part()) && table(column.part()).has(column.name()))
            .toList());
    for (Table table : other.tables) {
      if (table instanceof EdgeTable edges && byPart.containsKey(table.part)) {
        edges(edges.relation).makeTailsLike(edges);
      }
    }
  }
}
