package io.graphflux.split;

import io.graphflux.frame.Column;
import io.graphflux.frame.ElementType;
import io.graphflux.frame.Frame;
import io.graphflux.graph.Graph;
import io.graphflux.graph.internal.Names;
import io.graphflux.graph.internal.NodeSet;
import io.graphflux.internal.Messages;
import io.graphflux.internal.Mix;
import io.graphflux.internal.Setting;
import io.graphflux.internal.SettingException;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.Supplier;
import java.util.stream.IntStream;

/** The nodes of one type, edges of one relation or graphs of a list that a split rule divides. */
final class Items {
  enum Kind {
    NODE,
    EDGE,
    GRAPH;

    @Override
    public String toString() {
      return name().toLowerCase(Locale.ROOT);
    }
  }

  private static final List<String> LABEL_COLUMNS = List.of(Names.LABEL, "label");

  private final Kind kind;
  private final String owner;
  private final Frame rows;
  private final Map<String, Column> splits;
  private Supplier<int[]> order;
  private int[] groupStarts;

  /** Items in one group, and in the order of their ids. */
  Items(Kind kind, String owner, Frame rows, Map<String, Column> splits) {
    checkCount(rows.length(), kind, owner);
    this.kind = kind;
    this.owner = owner;
    this.rows = rows;
    this.splits = splits;
    int count = (int) rows.length();
    order = () -> IntStream.range(0, count).toArray();
    groupStarts = new int[] {0, count};
  }

  static void checkCount(long count, Kind kind, String owner) {
    if (count > NodeSet.MOST_NODES) {
      throw new IllegalArgumentException(
          "At most "
              + Messages.count(NodeSet.MOST_NODES)
              + " "
              + kind
              + "s can be split at once, and "
              + owner
              + " has "
              + Messages.count(count)
              + ".");
    }
  }

  Items inOrder(Supplier<int[]> ids) {
    order = ids;
    return this;
  }

  Items shuffled(long key) {
    return inOrder(() -> Mix.shuffled(key, count()));
  }

  Items inGroups(int[] starts) {
    groupStarts = starts;
    return this;
  }

  Kind kind() {
    return kind;
  }

  /** The node type, the relation or "the list". */
  String owner() {
    return owner;
  }

  int count() {
    return (int) rows.length();
  }

  /** The splits that there are already. */
  Map<String, Column> splits() {
    return splits;
  }

  /** All ids, in the order in which a rule takes them. */
  int[] order() {
    return order.get();
  }

  /** The first id of each group that ratios cut by itself, and then the count. */
  int[] groupStarts() {
    return groupStarts;
  }

  boolean has(String column) {
    return rows.columns().containsKey(column);
  }

  Column column(String name) {
    return Messages.named(rows.columns(), name, kind + " column");
  }

  /** A column of one integer a row; {@code advice} ends the error for any other. */
  Column integers(String name, String advice) {
    Column column = column(name);
    if (!column.type().element().isInteger() || column.type().width() != 1) {
      throw new SettingException(
          "Column " + Messages.printable(name) + " is " + column.type() + ", and " + advice);
    }
    return column;
  }

  Column times(String name) {
    return integers(
        name,
        "a split by time needs times or whole numbers. Import it with " + Setting.TABLE_TIME + ".");
  }

  boolean hasLabels() {
    return LABEL_COLUMNS.stream().anyMatch(this::has);
  }

  /** The classes, of items that {@link #hasLabels}. */
  Column labels() {
    List<String> names = LABEL_COLUMNS.stream().filter(this::has).toList();
    if (names.size() > 1) {
      throw new IllegalArgumentException(
          "The "
              + kind
              + "s have both y and label, so their class is not clear. Keep one of the two.");
    }
    return integers(
        names.get(0),
        "a split by class needs one integer a "
            + kind
            + ". Import it with "
            + Setting.LABEL
            + ", or split by ratio.");
  }

  /** One item, for an error. */
  String describe(int id) {
    Column keys = kind == Kind.NODE ? rows.columns().get(Names.KEY) : null;
    Object key =
        keys == null
            ? null
            : keys.type().element() == ElementType.TEXT
                ? keys.getText(id)
                : keys.type().width() == 1 && keys.type().element().isInteger()
                    ? Long.toString(keys.getLong(id))
                    : null;
    return kind
        + " "
        + (key == null ? Integer.toString(id) : Messages.quote(key))
        + (owner.equals(Graph.DEFAULT_TYPE) ? "" : " of " + owner);
  }
}
