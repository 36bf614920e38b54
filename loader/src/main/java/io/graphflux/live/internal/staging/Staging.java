package io.graphflux.live.internal.staging;

import static java.util.Objects.requireNonNull;

import io.graphflux.graph.internal.Part;
import io.graphflux.internal.Messages;
import io.graphflux.live.internal.event.Cells;
import io.graphflux.live.internal.event.EventData;
import io.graphflux.live.internal.event.EventJson;
import io.graphflux.live.internal.log.Addition;
import io.graphflux.live.internal.log.Section;
import io.graphflux.live.internal.log.Version;
import io.graphflux.live.internal.overlay.EdgeTable;
import io.graphflux.live.internal.overlay.NodeTable;
import io.graphflux.live.internal.overlay.State;
import io.graphflux.live.internal.overlay.Table;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Validates events against a version, and turns them into uncommitted rows with ids. A rejected
 * event changes nothing. The caller pins the state.
 */
public final class Staging {
  private final State state;
  private final Version version;
  private final @Nullable StagedTable[] stages;
  private final Map<StagedTable, EdgeFinder> finders = new HashMap<>();
  private final EventTypes types;
  private final @Nullable RecentKeys recent;

  private final List<Addition> newClasses = new ArrayList<>();

  /** What takes back the classes, and in a group all else, of the event that is being added. */
  private final List<Runnable> undo = new ArrayList<>();

  /** While a group is added, the stages that it has touched. */
  private @Nullable Set<StagedTable> inGroup;

  /** That of the next event: how many have been taken. */
  private int step;

  /** Written only so that the compiler keeps the reads ahead. */
  @SuppressWarnings("UnusedVariable")
  private long touched;

  /** The row that an event added or changed. */
  public record Applied(Part part, long id) {}

  /** A request has no recent keys, since it may be for any version. */
  public Staging(State state, Version version, @Nullable RecentKeys recent) {
    this.recent = recent;
    this.state = state;
    this.version = version;
    types = new EventTypes(state);
    stages = new StagedTable[version.added().length];
  }

  public Map<Integer, Section> sections() {
    return used()
        .filter(stage -> !stage.section.isEmpty())
        .collect(Collectors.toMap(stage -> stage.table.index, stage -> stage.section));
  }

  public Map<Integer, Map<String, Integer>> newKeys() {
    return used().collect(Collectors.toMap(stage -> stage.table.index, stage -> stage.newKeys));
  }

  /** The classes that the events have brought. */
  public List<Addition> newClasses() {
    return newClasses;
  }

  private Stream<StagedTable> used() {
    return Arrays.stream(stages).filter(Objects::nonNull);
  }

  public StagedTable stage(Table table) {
    if (table.index >= stages.length) {
      throw new IllegalArgumentException(
          "Version " + version.commit() + " has no " + Messages.quote(table.part) + " yet.");
    }
    StagedTable stage = stages[table.index];
    if (stage == null) {
      stage = new StagedTable(state, version, table, recent, this::addClass);
      stages[table.index] = stage;
    }
    if (inGroup != null && inGroup.add(stage)) {
      undo.add(stage.mark());
    }
    return stage;
  }

  private void addClass(Addition addition, Runnable drop) {
    newClasses.add(addition);
    undo.add(
        () -> {
          newClasses.remove(newClasses.size() - 1);
          drop.run();
        });
  }

  /**
   * Brings the keys of some events into the cache, if they are edges of the first one's type.
   * Finding keys one by one would wait for memory thrice on each.
   */
  public void expect(List<EventData> events) {
    EdgeTable table = types.knownRelation(events.get(0));
    if (table != null) {
      touch(table.sourceIndex, events.stream().map(EventData::key).toList());
      touch(
          table.destinationIndex,
          events.stream().map(EventData::destination).filter(Objects::nonNull).toList());
    }
  }

  private void touch(int nodeTable, List<String> keys) {
    RecentKeys known = requireNonNull(recent);
    touched += known.touch(nodeTable, keys);
    touched +=
        ((NodeTable) state.tables.get(nodeTable))
            .touch(keys.stream().filter(key -> known.find(nodeTable, key) < 0).toList());
  }

  public int step() {
    return step;
  }

  public Applied add(EventData event) {
    try {
      Applied applied = apply(event);
      step++;
      return applied;
    } catch (IllegalArgumentException e) {
      takeBack();
      throw e;
    } finally {
      if (inGroup == null) {
        undo.clear();
      }
    }
  }

  /**
   * Gives each of a group's events to {@code add}. If that refuses one, none of them does anything.
   */
  public void addGroup(List<EventData> events, Consumer<EventData> add) {
    int firstStep = step;
    Set<StagedTable> touchedStages = new HashSet<>();
    inGroup = touchedStages;
    int place = 0;
    try {
      for (; place < events.size(); place++) {
        add.accept(events.get(place));
      }
    } catch (IllegalArgumentException e) {
      takeBack();
      step = firstStep;
      // Each has indexed edges that are gone.
      touchedStages.forEach(finders::remove);
      throw EventJson.inGroup(place, e);
    } finally {
      touchedStages.forEach(StagedTable::unmark);
      inGroup = null;
      undo.clear();
    }
  }

  private void takeBack() {
    while (!undo.isEmpty()) {
      undo.remove(undo.size() - 1).run();
    }
  }

  private Applied apply(EventData event) {
    if (event.filter().names().length > 0
        && (event.kind() == EventData.Kind.NODE
            || event.kind() == EventData.Kind.EDGE
            || event.kind() == EventData.Kind.DELETE)) {
      throw new IllegalArgumentException("Only a removal, an update or a label has a where.");
    }
    return switch (event.kind()) {
      case NODE -> node(event);
      case EDGE -> edge(event);
      case REMOVE, UPDATE -> change(event);
      case DELETE -> delete(event);
      case GROUP -> throw new IllegalStateException("A group is added by addGroup.");
      case LABEL ->
          throw new IllegalArgumentException(
              "A label event is not stored in the graph. Give it to a feeder that takes labels.");
      case MALFORMED -> throw new IllegalArgumentException(event.key());
    };
  }

  public StagedTable nodesOf(EventData event) {
    return stage(types.nodesOf(event));
  }

  public EdgeTable edgesOf(EventData event) {
    return types.edgesOf(event);
  }

  private Applied delete(EventData event) {
    StagedTable nodes = nodesOf(event);

    int id = known(nodes, event.key());
    delete(nodes, id);
    return new Applied(nodes.table.part, id);
  }

  /** Removes a node that exists, and all its edges. */
  public void delete(StagedTable nodes, int id) {
    for (Table table : state.tables) {
      if (table instanceof EdgeTable edges && edges.sourceIndex == nodes.table.index) {
        finder(stage(edges)).removeAll(id, true, step);
      }
      if (table instanceof EdgeTable edges && edges.destinationIndex == nodes.table.index) {
        finder(stage(edges)).removeAll(id, false, step);
      }
    }
    nodes.remove(id, step);
  }

  private Applied node(EventData event) {
    StagedTable nodes = nodesOf(event);
    int id = checked(nodes, event.key());
    nodes.take(event.values());
    nodes.hold(nodes.featuresOf(id));
    if (id < 0) {
      id = nodes.addNode(event.key(), step);
      nodes.describe(id);
    } else {
      nodes.update(id, step);
    }
    return new Applied(nodes.table.part, id);
  }

  private static int checked(StagedTable nodes, String key) {
    int id = nodes.find(key);
    if (id < 0) {
      nodes.checkKey(key);
    }
    return id;
  }

  private Applied edge(EventData event) {
    EdgeTable table = edgesOf(event);
    StagedTable sources = stage(state.tables.get(table.sourceIndex));
    StagedTable destinations = stage(state.tables.get(table.destinationIndex));
    String to = requireNonNull(event.destination());
    int source = checked(sources, event.key());
    int destination = checked(destinations, to);
    StagedTable edges = stage(table);
    edges.take(event.values());
    edges.hold(edges.featuresOf(-1));
    edges.checkTimes();
    StagedTable reverse = event.bothWays() ? reverseOf(table, event) : null;
    if (reverse != null && !reverse.equals(edges)) {
      reverse.hold(reverse.featuresOf(-1));
      reverse.checkTimes();
    }
    if (source < 0) {
      sources.takeTimesOf(edges);
    }
    if (destination < 0) {
      destinations.takeTimesOf(edges);
    }
    source = source < 0 ? sources.addNode(event.key(), step) : source;
    // The source may have been this very node.
    destination = destination < 0 ? destinations.find(to) : destination;
    destination = destination < 0 ? destinations.addNode(to, step) : destination;
    long id = addEdge(edges, source, destination);
    if (reverse != null && !(reverse.equals(edges) && source == destination)) {
      addEdge(reverse, destination, source);
    }
    return new Applied(table.part, id);
  }

  private long addEdge(StagedTable edges, int source, int destination) {
    edges.section.sources.add(source);
    edges.section.destinations.add(destination);
    return edges.addRow(step);
  }

  /**
   * The stage of a relation's reverse, which holds those of the event's values that it has columns
   * for.
   */
  private StagedTable reverseOf(EdgeTable table, EventData event) {
    StagedTable reverse = stage(state.reverseOf(table));
    if (!reverse.table.equals(table)) {
      reverse.take(event.values().only(reverse.table::has));
    }
    return reverse;
  }

  private Applied change(EventData event) {
    EdgeTable table = edgesOf(event);
    StagedTable edges = stage(table);
    boolean removes = event.kind() == EventData.Kind.REMOVE;
    // A removal sets nothing, so its values can only be meant to tell which edges.
    Cells filter = removes ? event.filter().plus(event.values()) : event.filter();
    EventData values = removes ? event.withValues(Cells.NONE) : event;
    int[] ends = endsOf(event);
    long[] ids = find(edges, ends[0], ends[1], filter, false);
    edges.take(values.values());
    StagedTable reverse = event.bothWays() ? reverseOf(table, values) : null;
    long[] mirrored =
        reverse == null || (reverse.equals(edges) && ends[0] == ends[1])
            ? new long[0]
            : finder(reverse).find(ends[1], ends[0], filter.only(reverse.table::has), false);
    // Both are made before either edge changes, since either may be refused.
    List<byte @Nullable []> features = edges.featuresOf(ids[ids.length - 1]);
    List<byte @Nullable []> mirroredFeatures =
        reverse == null || mirrored.length == 0
            ? List.of()
            : reverse.featuresOf(mirrored[mirrored.length - 1]);
    edges.hold(features);
    change(edges, ids, ends[0], ends[1], removes);
    if (reverse != null) {
      reverse.hold(mirroredFeatures);
      change(reverse, mirrored, ends[1], ends[0], removes);
    }
    return new Applied(table.part, ids[ids.length - 1]);
  }

  private void change(StagedTable edges, long[] ids, int source, int destination, boolean removes) {
    if (removes) {
      Arrays.stream(ids).forEach(id -> finder(edges).remove(id, source, destination, step));
    } else if (ids.length > 0) {
      edges.update(ids[ids.length - 1], step);
    }
  }

  /** The ids of an event's two ends, which must exist. */
  public int[] endsOf(EventData event) {
    EdgeTable table = edgesOf(event);
    return new int[] {
      known(stage(state.tables.get(table.sourceIndex)), event.key()),
      known(stage(state.tables.get(table.destinationIndex)), requireNonNull(event.destination()))
    };
  }

  public static int known(StagedTable nodes, String key) {
    int id = nodes.find(key);
    if (id < 0) {
      throw new IllegalArgumentException(
          Messages.quote(key)
              + " is not a key of node type "
              + Messages.quote(nodes.table.part)
              + ".");
    }
    return id;
  }

  /** The ids of the edges that an event names, in ascending order, and at least one. */
  public long[] find(
      StagedTable edges, int source, int destination, Cells filter, boolean removedToo) {
    long[] ids = finder(edges).find(source, destination, filter, removedToo);
    if (ids.length == 0) {
      throw new IllegalArgumentException("There is no such edge of " + edges.table.part + ".");
    }
    return ids;
  }

  private EdgeFinder finder(StagedTable edges) {
    return finders.computeIfAbsent(edges, absent -> new EdgeFinder(edges, version.commit()));
  }
}
