package io.graphflux.live.internal.overlay;

import io.graphflux.draw.internal.EdgeView;
import io.graphflux.draw.internal.GraphSnapshot;
import io.graphflux.graph.Graph;
import io.graphflux.graph.Relation;
import io.graphflux.graph.internal.ColumnRef;
import io.graphflux.graph.internal.Part;
import io.graphflux.graph.internal.Relations;
import io.graphflux.internal.Messages;
import io.graphflux.live.internal.event.Appended;
import io.graphflux.live.internal.log.Commit;
import io.graphflux.live.internal.log.Log;
import io.graphflux.live.internal.log.Moment;
import io.graphflux.live.internal.log.Section;
import io.graphflux.live.internal.log.Steps;
import io.graphflux.live.internal.log.Version;
import io.graphflux.live.internal.log.VersionGoneException;
import io.graphflux.memory.internal.Lifetime;
import io.graphflux.memory.internal.Search;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * One stored graph, and the commits that have come since its floor. Compaction replaces it by
 * another that gives the same batches. The caller pins its {@link #lifetime}.
 */
public final class State {
  private static final int MOST_VIEWS = 16;

  /** What a row on the heap takes beside its values, roughly. */
  private static final int ROW_BYTES = 48;

  public final Graph graph;
  public final GraphSnapshot stored;
  public final List<Table> tables = new ArrayList<>();
  public final Watermarks clocks;
  public final long floor;
  final long folded;

  private final Lifetime lifetime;
  private final Map<Part, Table> byPart = new HashMap<>();
  private final Map<EdgeTable, EdgeTable> reverses = new ConcurrentHashMap<>();
  private final Set<ColumnRef> expected = ConcurrentHashMap.newKeySet();
  private final Appended<Entry> entries = new Appended<>();

  /** Each relation's, in order of last use. */
  private final Map<Relation, Map<EdgeView, StoredView>> viewsByRelation =
      new ConcurrentHashMap<>();

  private volatile Map<String, Long> offsets = Map.of();
  private long heapRows;
  private volatile long heapBytes;

  /** Those of the latest version. They are not known until a commit has had or needed them. */
  private long @Nullable [] watermarks;

  /** {@code added} has, by table, the steps at which its rows came. */
  private record Entry(Version version, Log.Place place, Steps[] added) {}

  public State(Graph graph, Checkpoint checkpoint, Lifetime lifetime) {
    this.lifetime = lifetime;
    this.graph = graph;
    floor = checkpoint.floor();
    folded = checkpoint.folded();
    stored = new GraphSnapshot(graph);
    graph
        .nodeSets()
        .forEach(
            (type, nodes) -> tables.add(new NodeTable(type, tables.size(), nodes, checkpoint)));
    graph
        .edgeSets()
        .forEach(
            (relation, edges) ->
                tables.add(
                    new EdgeTable(
                        relation,
                        tables.size(),
                        edges,
                        checkpoint,
                        List.copyOf(graph.nodeSets().keySet()))));
    tables.forEach(table -> byPart.put(table.part, table));
    clocks = new Watermarks(tables);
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
    return version(whole).added()[table.index]
        + (step == 0 ? 0 : entry(whole + 1).added[table.index].rowsBefore(step));
  }

  /** The moment at which a commit added a row. */
  public long arrivalOf(Table table, long id, long commit) {
    int row = (int) (id - version(commit - 1).added()[table.index]);
    return Moment.of(commit, entry(commit).added[table.index].stepOf(row));
  }

  /** For the thread that applies commits. */
  public long[] watermarks() {
    if (watermarks == null) {
      watermarks = clocks.scan(latest());
    }
    return watermarks;
  }

  public Map<String, Long> offsets() {
    return offsets;
  }

  /** Takes in the next commit, or first that of the floor, and then shows it to readers. */
  public void apply(Commit commit, Map<Integer, Section> sections, Log.Place place) {
    long number = commit.version().commit();
    commit.watermarks().ifPresent(before -> watermarks = before);
    if (number > floor) {
      boolean hasUpdates = sections.values().stream().anyMatch(Section::hasUpdates);
      Watermarks.UpdateTimes times =
          clocks.new UpdateTimes(hasUpdates ? watermarks() : new long[0], sections);
      sections.forEach(
          (part, section) ->
              tables
                  .get(part)
                  .apply(
                      number, section, number <= folded, (id, step) -> times.of(part, id, step)));
    }
    if (watermarks != null) {
      watermarks = clocks.after(watermarks, sections);
    }
    if (number > folded) {
      long rows =
          sections.values().stream()
              .mapToLong(section -> section.added + section.removed.size())
              .sum();
      heapRows += rows;
      heapBytes = heapBytes + commit.changes().length + rows * ROW_BYTES;
    }
    offsets = commit.offsets();
    Steps[] added = new Steps[tables.size()];
    Arrays.fill(added, Steps.NONE);
    sections.forEach((part, section) -> added[part] = Steps.of(section.addedAt));
    entries.add(new Entry(commit.version(), place, added));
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
    Map<EdgeView, StoredView> views =
        viewsByRelation.computeIfAbsent(
            view.relation(), absent -> new LinkedHashMap<>(MOST_VIEWS, 0.75f, true));
    synchronized (views) {
      StoredView known = views.get(view);
      if (known != null) {
        return known;
      }
    }
    StoredView made = new StoredView(stored.visible(view));
    synchronized (views) {
      views.put(view, made);
      if (views.size() > MOST_VIEWS) {
        views.remove(views.keySet().iterator().next());
      }
    }
    return made;
  }

  public void expect(List<EdgeView> opened, boolean edgeIds, List<ColumnRef> columns) {
    expected.addAll(columns);
    stored.expect(opened, edgeIds, columns);
  }

  /** Prepares what readers of another state use, so that none waits when this one takes over. */
  public void prepareLike(State other) {
    List<EdgeView> used = new ArrayList<>();
    for (Map<EdgeView, StoredView> views : other.viewsByRelation.values()) {
      synchronized (views) {
        used.addAll(views.keySet());
      }
    }
    used.forEach(this::view);
    expect(used, true, List.copyOf(other.expected));
    for (Table table : other.tables) {
      if (table instanceof EdgeTable edges) {
        edges(edges.relation).makeTailsLike(edges);
      }
    }
  }
}
