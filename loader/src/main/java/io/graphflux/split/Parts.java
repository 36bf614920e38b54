package io.graphflux.split;

import io.graphflux.frame.Column;
import io.graphflux.graph.internal.Names;
import io.graphflux.graph.internal.SplitEnd;
import io.graphflux.internal.Messages;
import io.graphflux.internal.Setting;
import io.graphflux.internal.SettingException;
import java.util.Arrays;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;

/**
 * The result of a split rule: for each item, the index of the one new split that it is in, if any.
 */
final class Parts {
  static final List<String> USUAL = List.of(Names.TRAIN, Names.VAL, Names.TEST);
  static final int NONE = -1;
  static final int TRAIN = 0;
  static final int VAL = 1;
  static final int TEST = 2;
  static final int MOST = 256;

  private final List<String> names;
  private final short[] partOf;
  private final List<String> replaced;

  /** Empty splits, which replace those of their names. Two of the usual three replace all three. */
  Parts(List<String> names, int count) {
    this(
        names,
        count,
        names.stream().filter(name -> isAmong(USUAL, name)).count() > 1
            ? Stream.concat(names.stream(), USUAL.stream()).toList()
            : names);
  }

  Parts(List<String> names, int count, List<String> replaced) {
    this.names = names;
    this.replaced = replaced;
    partOf = new short[count];
    Arrays.fill(partOf, (short) NONE);
  }

  /** Splits' names are alike in any letter case. */
  static boolean isAmong(Collection<String> names, String name) {
    return names.stream().anyMatch(name::equalsIgnoreCase);
  }

  List<String> names() {
    return names;
  }

  int of(int item) {
    return partOf[item];
  }

  void put(int item, int part) {
    partOf[item] = (short) part;
  }

  /** The same splits, and an empty one for each further name. */
  Parts alsoNaming(List<String> more) {
    Parts wider =
        new Parts(Stream.concat(names.stream(), more.stream()).distinct().toList(), partOf.length);
    System.arraycopy(partOf, 0, wider.partOf, 0, partOf.length);
    return wider.names.equals(names) ? this : wider;
  }

  /** All splits that the items have from now on, whatever the others hold. */
  Map<String, Column> over(Items items) {
    return addedTo(new LinkedHashMap<>(items.splits()), items.kind());
  }

  /** All splits that the items have from now on, if no new one overlaps one that stays. */
  Map<String, Column> disjointlyOver(Items items) {
    Map<String, Column> all = new LinkedHashMap<>(items.splits());
    all.keySet().removeIf(name -> isAmong(replaced, name) && !names.contains(name));
    all.forEach(
        (name, ids) -> {
          if (!names.contains(name)) {
            checkApart(name, ids, items);
          }
        });
    return addedTo(all, items.kind());
  }

  /** The ends of all splits from now on: the new ones, and those of the splits that stay. */
  static Map<String, SplitEnd> ends(
      Items items,
      Map<String, SplitEnd> old,
      Map<String, Column> splits,
      Map<String, SplitEnd> made) {
    Map<String, SplitEnd> ends = new HashMap<>(old);
    ends.keySet().removeIf(name -> !Objects.equals(splits.get(name), items.splits().get(name)));
    ends.putAll(made);
    return ends;
  }

  private void checkApart(String other, Column ids, Items items) {
    for (int id : ids.toIntArray()) {
      if (partOf[id] != NONE) {
        throw new SettingException(
            "Split "
                + Messages.quote(names.get(partOf[id]))
                + " would overlap split "
                + Messages.quote(other)
                + ": both have "
                + items.describe(id)
                + ". Leave out what they share, or first pass "
                + Setting.REMOVE.to(Messages.printable(other))
                + ".");
      }
    }
  }

  private Map<String, Column> addedTo(Map<String, Column> splits, Items.Kind kind) {
    int[] sizes = new int[names.size()];
    for (short part : partOf) {
      if (part != NONE) {
        sizes[part]++;
      }
    }
    int[][] ids = Arrays.stream(sizes).mapToObj(int[]::new).toArray(int[][]::new);
    for (int item = partOf.length - 1; item >= 0; item--) {
      if (partOf[item] != NONE) {
        ids[partOf[item]][--sizes[partOf[item]]] = item;
      }
    }
    for (int part = 0; part < ids.length; part++) {
      splits.put(
          names.get(part),
          kind == Items.Kind.EDGE
              ? Column.of(Arrays.stream(ids[part]).asLongStream().toArray())
              : Column.of(ids[part]));
    }
    return splits;
  }
}
