package io.graphflux.live.internal.staging;

import io.graphflux.frame.ColumnType;
import io.graphflux.frame.internal.Elements;
import io.graphflux.internal.Messages;
import io.graphflux.live.internal.event.CellCodec;
import io.graphflux.live.internal.event.Cells;
import io.graphflux.live.internal.event.GrowingRows;
import io.graphflux.live.internal.log.Addition;
import io.graphflux.live.internal.log.Section;
import io.graphflux.live.internal.log.Version;
import io.graphflux.live.internal.log.VersionGoneException;
import io.graphflux.live.internal.overlay.ColumnReader;
import io.graphflux.live.internal.overlay.LiveColumn;
import io.graphflux.live.internal.overlay.NodeTable;
import io.graphflux.live.internal.overlay.ReadPoint;
import io.graphflux.live.internal.overlay.State;
import io.graphflux.live.internal.overlay.Table;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The uncommitted changes to one node type or relation. It validates and encodes the events'
 * values.
 */
public final class StagedTable {
  public final Table table;
  public final Section section;

  /** The id of the first new row. */
  public final long first;

  final Map<String, Integer> newKeys = new HashMap<>();

  /** The version that the events follow. */
  final long commit;

  private final State state;
  private final @Nullable RecentKeys recent;
  private final List<StagedFeatures> features;
  private final CellCodec[] codecs;

  /** By column, what a new row has if it is given nothing. */
  private final byte[][] absent;

  /**
   * By column, the last event's value if it gave one, and the new rows that have been given one.
   */
  private final byte[] @Nullable [] given;

  private final BitSet[] described;
  private final Set<Long> removed = new HashSet<>();

  /** While a group is staged, what takes back its changes to keys and to what is described. */
  private @Nullable List<Runnable> undo;

  private String[] lastNames = {};
  private int[] lastPlaces = {};

  /** It tells {@code onNewClass} of each class that a value brings, and how to take that back. */
  StagedTable(
      State state,
      Version version,
      Table table,
      @Nullable RecentKeys recent,
      BiConsumer<Addition, Runnable> onNewClass) {
    this.recent = recent;
    this.state = state;
    this.table = table;
    commit = version.commit();
    first = version.added(table.index);
    section = new Section(table.typesAt(commit));
    Map<String, ColumnType> schema = table.schemaAt(commit);
    List<LiveColumn> columns = table.columns.stream().limit(section.columns.size()).toList();
    codecs = new CellCodec[columns.size()];
    for (int place = 0; place < codecs.length; place++) {
      String name = columns.get(place).name;
      CellCodec codec = new CellCodec(name, columns.get(place).typeAt(commit));
      codec.addNewClasses(
          added ->
              onNewClass.accept(
                  Addition.ofClass(table.part.toString(), name, added), codec::dropLastClass));
      codecs[place] = codec;
    }
    given = new byte[codecs.length][];
    described = Stream.generate(BitSet::new).limit(codecs.length).toArray(BitSet[]::new);
    absent = Arrays.stream(codecs).map(CellCodec::missing).toArray(byte[][]::new);
    features =
        columns.stream()
            .filter(
                column ->
                    column
                        .type()
                        .recipe()
                        .filter(recipe -> recipe.findsSourcesIn(schema))
                        .isPresent())
            .map(column -> new StagedFeatures(this, column))
            .toList();
    features.forEach(each -> each.fillIn(absent));
  }

  /** Checks an event's values, and holds them for {@link #addRow} or {@link #update}. */
  @SuppressWarnings("ReferenceEquality") // A reader's rows share their array of names.
  void take(Cells values) {
    if (values.names() != lastNames) {
      lastPlaces = Arrays.stream(values.names()).mapToInt(this::placeOf).toArray();
      lastNames = values.names();
    }
    Arrays.fill(given, null);
    for (int i = 0; i < lastPlaces.length; i++) {
      CellCodec codec = codecs[lastPlaces[i]];
      Object value = values.values()[i];
      if (!codec.isNothing(value)) {
        for (int each = 0; each < features.size(); each++) {
          value = features.get(each).asCell(lastPlaces[i], value);
        }
        given[lastPlaces[i]] = codec.encode(value);
      }
    }
    if (table instanceof NodeTable nodes && nodes.keys >= 0 && given[nodes.keys] != null) {
      throw new IllegalArgumentException("A node's key does not change. Leave out the column key.");
    }
  }

  /** A request may be for a version from before a column was added. */
  private int placeOf(String column) {
    int place = table.placeOf(column);
    if (place >= codecs.length) {
      throw new IllegalArgumentException(
          "Version " + commit + " has no column " + Messages.quote(column) + " yet.");
    }
    return place;
  }

  /** With the classes that events have brought. */
  public ColumnType typeOf(String column) {
    return codecs[placeOf(column)].type();
  }

  /** Gives what takes back all that is staged from now on, but for new classes. */
  Runnable mark() {
    Runnable rows = section.mark();
    int removals = section.removed.size();
    List<Runnable> steps = new ArrayList<>();
    undo = steps;
    return () -> {
      IntStream.range(removals, section.removed.size())
          .forEach(i -> removed.remove(section.removed.get(i)));
      Collections.reverse(steps);
      steps.forEach(Runnable::run);
      rows.run();
    };
  }

  /** Ends what {@link #mark} began. */
  void unmark() {
    undo = null;
  }

  /** By the version or by the events so far. */
  public boolean isRemoved(long id) {
    return (!removed.isEmpty() && removed.contains(id)) || table.isRemovedBy(id, commit);
  }

  void remove(long id, int step) {
    removed.add(id);
    section.removed.add(id);
    section.removedAt.add(step);
  }

  /** The feature vectors that the held values give a row, or with -1 a new one. */
  List<byte @Nullable []> featuresOf(long id) {
    return features.isEmpty()
        ? List.of()
        : features.stream().<byte @Nullable []>map(each -> each.make(id, given, absent)).toList();
  }

  /** Adds what {@link #featuresOf} gave to the held values. */
  void hold(List<byte @Nullable []> vectors) {
    for (int i = 0; i < vectors.size(); i++) {
      given[features.get(i).place] = vectors.get(i);
    }
  }

  /** Whether the held values have a time, and a row's value in a column may be of a later one. */
  boolean wasUpdatedAfterHeldTime(long id, int column) {
    for (int place = 0; place < given.length; place++) {
      LiveColumn clock = table.columns.get(place);
      byte[] value = given[place];
      if (value != null && clock.isTime() && Elements.holdsTimes(clock.type())) {
        long time = integer(clock.type(), value);
        Section.Updates staged = section.updates.get(column);
        Integer row = staged.latest().get(id);
        if (row != null
            ? stagedTime(place, staged.steps().array()[row]) > time
            : id < first && wasCommittedAfter(id, column, clock, time)) {
          return true;
        }
      }
    }
    return false;
  }

  /** An update that gives no time is dated only by its commit, so until then it is the latest. */
  private long stagedTime(int clock, int step) {
    Section.Updates times = section.updates.get(clock);
    int row = Arrays.binarySearch(times.steps().array(), 0, times.steps().size(), step);
    return row < 0 ? Long.MAX_VALUE : times.rows().integer(row);
  }

  private boolean wasCommittedAfter(long id, int column, LiveColumn clock, long time) {
    ReadPoint now = ReadPoint.after(commit);
    try {
      return reader(table.columns.get(column).name, false)
          .differs(
              id,
              now,
              new ReadPoint(now.moment(), state.clocks().clockOf(clock.name), time, false));
    } catch (VersionGoneException e) {
      return true;
    }
  }

  private static long integer(ColumnType type, byte[] value) {
    GrowingRows row = new GrowingRows(type);
    row.add(value);
    return row.integer(0);
  }

  /**
   * Holds, for a node that an edge brings, the times that the edge has in columns of the same name.
   */
  void takeTimesOf(StagedTable edges) {
    for (int place = 0; place < given.length; place++) {
      LiveColumn column = table.columns.get(place);
      given[place] =
          column.isTime() && edges.table.has(column.name)
              ? edges.givenAs(codecs[place], column)
              : null;
    }
  }

  private byte @Nullable [] givenAs(CellCodec codec, LiveColumn other) {
    int place = table.placeOf(other.name);
    ColumnType type = table.columns.get(place).type();
    byte[] value = given[place];
    if (value == null || !Elements.holdsTimes(type) || !Elements.holdsTimes(other.type())) {
      return null;
    }
    if (type.element() == other.type().element()) {
      return value;
    }
    return codec.encode(integer(type, value));
  }

  /**
   * An edge with no time would be in no seed's past. Producers may not know a column that came
   * later.
   */
  void checkTimes() {
    for (int place = 0; place < given.length; place++) {
      LiveColumn column = table.columns.get(place);
      if (given[place] == null && column.isTime() && column.since == table.since) {
        throw new IllegalArgumentException(
            "An edge of "
                + table.part
                + " needs its time, in "
                + Messages.quote(column.name)
                + ".");
      }
    }
  }

  long addRow(int step) {
    section.addedAt.add(step);
    for (int place = 0; place < given.length; place++) {
      byte[] value = given[place];
      section.columns.get(place).add(value == null ? absent[place] : value);
    }
    return first + section.added++;
  }

  /** Marks the held values as those that a node was added with. */
  void describe(long id) {
    for (int place = 0; place < given.length; place++) {
      if (given[place] != null) {
        BitSet rows = described[place];
        int row = (int) (id - first);
        if (undo != null && !rows.get(row)) {
          undo.add(() -> rows.clear(row));
        }
        rows.set(row);
      }
    }
  }

  void update(long id, int step) {
    boolean isNewNode = table instanceof NodeTable && id >= first;
    for (int place = 0; place < given.length; place++) {
      byte[] value = given[place];
      if (value != null) {
        boolean isFirst = isNewNode && !described[place].get((int) (id - first));
        section.updates.get(place).add(id, value, step, isFirst);
      }
    }
    if (isNewNode) {
      describe(id);
    }
  }

  /** A key's id, or -1 if it is new. */
  int find(String key) {
    NodeTable nodes = (NodeTable) table;
    int id =
        nodes.keys < 0 ? nodes.find(key, first + section.added, commit) : committed(nodes, key);
    if (!newKeys.isEmpty() && (id < 0 || (!removed.isEmpty() && removed.contains((long) id)))) {
      id = newKeys.getOrDefault(key, -1);
    }
    return id >= 0 && !removed.isEmpty() && removed.contains((long) id) ? -1 : id;
  }

  private int committed(NodeTable nodes, String key) {
    int id = recent == null ? -1 : recent.find(nodes.index, key);
    if (id < 0 || nodes.isRemovedBy(id, commit)) {
      id = nodes.find(key, first, commit);
      if (recent != null && id >= 0) {
        recent.put(nodes.index, key, id);
      }
    }
    return id;
  }

  /** Throws unless a node can have this new key. */
  void checkKey(String key) {
    NodeTable nodes = (NodeTable) table;
    NewKeys.check(nodes, key, first + section.added, nodes.keys < 0 ? null : codecs[nodes.keys]);
  }

  /** Adds a node whose key was checked, with the values that are held. */
  int addNode(String key, int step) {
    NodeTable nodes = (NodeTable) table;
    int id = nodes.keys < 0 ? Integer.parseInt(key) : (int) first + section.added;
    for (; first + section.added <= id; section.added++) {
      section.addedAt.add(step);
      for (int place = 0; place < codecs.length; place++) {
        byte[] value = place == nodes.keys ? codecs[place].encode(key) : given[place];
        boolean isSkipped = first + section.added < id;
        section.columns.get(place).add(value == null || isSkipped ? absent[place] : value);
      }
    }
    if (nodes.keys >= 0) {
      Integer earlier = newKeys.put(key, id);
      if (undo != null) {
        undo.add(() -> newKeys.compute(key, (same, last) -> earlier));
      }
    }
    return id;
  }

  public ColumnReader reader(String column, boolean seesUpdates) {
    return new ColumnReader(table, column, section, first, seesUpdates);
  }
}
