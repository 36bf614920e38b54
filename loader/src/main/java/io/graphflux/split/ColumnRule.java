package io.graphflux.split;

import io.graphflux.frame.Column;
import io.graphflux.frame.ElementType;
import io.graphflux.graph.internal.SplitNames;
import io.graphflux.internal.Messages;
import io.graphflux.internal.Setting;
import io.graphflux.internal.SettingException;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.IntFunction;

/** Puts each item in the split that its text or class names. */
record ColumnRule(String column) implements SplitRule.OfColumn {
  /** The usual three in their order, and then the others by name. */
  private static final Comparator<String> ORDER =
      Comparator.<String>comparingInt(
              name -> Parts.USUAL.contains(name) ? Parts.USUAL.indexOf(name) : Parts.USUAL.size())
          .thenComparing(Comparator.naturalOrder());

  @Override
  public Parts divide(Items items) {
    IntFunction<String> cells = cells(items.column(column));
    Map<String, String> nameOfCell = new HashMap<>();
    Set<String> found = new TreeSet<>(ORDER);
    for (int item = 0; item < items.count(); item++) {
      String name =
          nameOfCell.computeIfAbsent(
              cells.apply(item), cell -> SplitNames.ours(cell.strip().toLowerCase(Locale.ROOT)));
      if (!name.isEmpty() && found.add(name) && found.size() > Parts.MOST) {
        throw new IllegalArgumentException(
            "Column "
                + Messages.quote(column)
                + " names more than "
                + Parts.MOST
                + " splits. Check that it is the right one.");
      }
    }
    if (found.isEmpty() && items.count() > 0) {
      throw new IllegalArgumentException(
          "Column "
              + Messages.quote(column)
              + " of "
              + items.owner()
              + " is empty, so it names no split.");
    }
    Parts parts = new Parts(List.copyOf(found), items.count());
    for (int item = 0; item < items.count(); item++) {
      parts.put(item, parts.names().indexOf(nameOfCell.get(cells.apply(item))));
    }
    return parts;
  }

  private IntFunction<String> cells(Column values) {
    if (values.type().element() == ElementType.TEXT) {
      return values::getText;
    }
    List<String> classes = values.type().classes();
    if (classes.isEmpty() || values.type().width() != 1) {
      throw new SettingException(
          "Column "
              + Messages.quote(column)
              + " is "
              + values.type()
              + ", and only text or class names can name splits. For a column of 0 and 1, pass "
              + Setting.MASK
              + ".");
    }
    return item -> {
      long value = values.getLong(item);
      return value < 0 || value >= classes.size() ? "" : classes.get((int) value);
    };
  }
}
