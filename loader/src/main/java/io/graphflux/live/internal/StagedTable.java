package io.graphflux.live.internal;

import io.graphflux.frame.ElementType;
import io.graphflux.graph.internal.Names;
import io.graphflux.graph.internal.NodeSet;
import io.graphflux.internal.Messages;
import java.util.Arrays;
import java.util.BitSet;
import java.util.HashMap;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** What some events will do to one table, and the checking of their values. */
final class StagedTable {
  /**
   * A type whose keys are its ids gains every id up to a new one, but no more than this at once.
   */
  private static final int MOST_SKIPPED_IDS = 1 << 16;

  final Table table;
  final Section section;

  /** The id of the first new row. */
  final long first;

  final Map<String, Integer> newKeys = new HashMap<>();

  private final CellCodec[] codecs;

  /**
   * By column, the last event's value if it gave one, and the new rows that have been given one.
   */
  private final byte[] @Nullable [] given;

  private final BitSet[] described;
  private String[] lastNames = {};
  private int[] lastPlaces = {};

  StagedTable(Table table, long first) {
    this.table = table;
    this.first = first;
    section = new Section(table.types());
    codecs =
        table.columns.stream()
            .map(column -> new CellCodec(column.name, column.type))
            .toArray(CellCodec[]::new);
    given = new byte[codecs.length][];
    described = Stream.generate(BitSet::new).limit(codecs.length).toArray(BitSet[]::new);
  }

  /** Checks an event's values, and holds them for {@link #addRow} or {@link #update}. */
  @SuppressWarnings("ReferenceEquality") // A reader's rows share their array of names.
  void take(Cells values) {
    if (values.names() != lastNames) {
      lastPlaces = Arrays.stream(values.names()).mapToInt(table::placeOf).toArray();
      lastNames = values.names();
    }
    Arrays.fill(given, null);
    for (int i = 0; i < lastPlaces.length; i++) {
      CellCodec codec = codecs[lastPlaces[i]];
      if (!codec.isNothing(values.values()[i])) {
        given[lastPlaces[i]] = codec.encode(values.values()[i]);
      }
    }
    if (table instanceof NodeTable nodes && nodes.keys >= 0 && given[nodes.keys] != null) {
      throw new IllegalArgumentException("A node's key does not change. Leave out the column key.");
    }
  }

  /** An edge with no time would be in every seed's past. */
  void checkTimes() {
    for (int place = 0; place < given.length; place++) {
      LiveColumn column = table.columns.get(place);
      if (given[place] == null
          && (column.type.timeUnit().isPresent() || column.name.equals("time"))) {
        throw new IllegalArgumentException(
            "An edge of "
                + table.part
                + " needs its time, in "
                + Messages.quote(column.name)
                + ".");
      }
    }
  }

  long addRow() {
    for (int place = 0; place < given.length; place++) {
      byte[] value = given[place];
      section.columns.get(place).add(value == null ? codecs[place].missing() : value);
    }
    return first + section.added++;
  }

  /**
   * The first value that a new node is given is the one it comes with. Any other is an update,
   * which a batch that is sampled as of the row's coming does not see.
   */
  void update(long id) {
    for (int place = 0; place < given.length; place++) {
      byte[] value = given[place];
      if (value != null
          && table instanceof NodeTable
          && id >= first
          && !described[place].get((int) (id - first))) {
        described[place].set((int) (id - first));
        section.columns.get(place).set((int) (id - first), value);
      } else if (value != null) {
        section.updates.get(place).add(id, value);
      }
    }
  }

  /** A key's id, or -1 if it is new. */
  int find(String key) {
    NodeTable nodes = (NodeTable) table;
    int id = nodes.find(key, nodes.keys < 0 ? first + section.added : first);
    return id >= 0 || newKeys.isEmpty() ? id : newKeys.getOrDefault(key, -1);
  }

  /** Throws unless a node can have this new key. */
  void checkKey(String key) {
    NodeTable nodes = (NodeTable) table;
    long next = first + section.added;
    if (next + MOST_SKIPPED_IDS >= NodeSet.MOST_NODES) {
      throw new IllegalArgumentException(
          "Node type " + Messages.quote(nodes.type) + " is full: its ids are int32.");
    }
    if (nodes.keys < 0 && nodes.find(key, next + MOST_SKIPPED_IDS) < 0) {
      throw new IllegalArgumentException(
          "The keys of node type "
              + Messages.quote(nodes.type)
              + " are its ids, so a new one is a number from "
              + next
              + " to "
              + (next + MOST_SKIPPED_IDS - 1)
              + ", unlike "
              + Messages.quote(key)
              + ".");
    }
    if (nodes.keys >= 0 && (key.isEmpty() || !key.equals(codecs[nodes.keys].asKey(key)))) {
      throw new IllegalArgumentException(
          "A key of node type "
              + Messages.quote(nodes.type)
              + " is "
              + (table.column(Names.KEY).type.element() == ElementType.TEXT
                  ? "text that is not empty"
                  : "a whole number in plain digits")
              + ", unlike "
              + Messages.quote(key)
              + ".");
    }
  }

  /** Adds a node whose key was checked, with no other column. */
  int addNode(String key) {
    NodeTable nodes = (NodeTable) table;
    int id = nodes.keys < 0 ? Integer.parseInt(key) : (int) first + section.added;
    for (; first + section.added <= id; section.added++) {
      for (int place = 0; place < codecs.length; place++) {
        section
            .columns
            .get(place)
            .add(place == nodes.keys ? codecs[place].encode(key) : codecs[place].missing());
      }
    }
    if (nodes.keys >= 0) {
      newKeys.put(key, id);
    }
    return id;
  }

  ColumnReader reader(String column, boolean seesUpdates) {
    return new ColumnReader(table, column, section, first, seesUpdates);
  }
}
