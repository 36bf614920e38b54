package io.graphflux.files.internal.cell;

import io.graphflux.GraphFluxException;
import io.graphflux.internal.Messages;
import io.graphflux.internal.Setting;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import java.util.stream.IntStream;

/**
 * Finds the columns that hold a table's keys: by their names where those tell, or else by position.
 */
public final class KeyColumns {
  public static final int NONE = -1;

  private static final Pattern RELATION = Pattern.compile("(?i)relation|predicate|rel");

  private final List<String> names;
  private final Object place;
  private final BitSet taken = new BitSet();

  public KeyColumns(TableSource table) {
    this(table.names(), table.path());
    // Only those that could be taken by position matter, and a table may have thousands.
    for (int column = 0, filled = 0; column < names.size() - 1 && filled < 3; column++) {
      taken.set(column, table.isSpacer(column));
      filled += taken.get(column) ? 0 : 1;
    }
  }

  public KeyColumns(List<String> names, Object place) {
    this.names = names;
    this.place = place;
  }

  /** The columns that are not taken. */
  public IntStream free() {
    return IntStream.range(0, names.size()).filter(column -> !taken.get(column));
  }

  public IntStream taken() {
    return taken.stream();
  }

  /** Takes a column, unless it is {@link #NONE}, and gives it back. */
  public int take(int column) {
    if (column != NONE) {
      taken.set(column);
    }
    return column;
  }

  /**
   * Takes the first free column whose name passes the earliest test that any does, if there is one.
   */
  @SafeVarargs
  public final int take(Predicate<String>... byName) {
    for (Predicate<String> test : byName) {
      if (find(test) != NONE) {
        return take(find(test));
      }
    }
    return NONE;
  }

  private int find(Predicate<String> byName) {
    return named(byName).findFirst().orElse(NONE);
  }

  private IntStream named(Predicate<String> byName) {
    return free().filter(column -> byName.test(names.get(column)));
  }

  /** Takes the nameless first column in which pandas and R number the rows, if keys are left. */
  public void skipRowNumbers(int keys, String advice, Consumer<String> notices) {
    if (names.size() > keys
        && !taken.get(0)
        && List.of("column_1", "Unnamed: 0").contains(names.get(0))
        && !names.get(1).equals("column_2")) {
      take(0);
      notices.accept(
          place
              + ": skipped the first column, which has no name. If it holds keys, "
              + advice
              + ".");
    }
  }

  /** A node's key is the first column, unless only another one is named like a key. */
  public int takeKey() {
    int first = next();
    int named = find(KeyNames::isNode);
    return take(named == NONE || KeyNames.isKey(names.get(first)) ? first : named);
  }

  /** The second of three or more columns, if it is headed as in a table of triples. */
  public int takeRelation() {
    int[] first = free().limit(3).toArray();
    return first.length == 3 && RELATION.matcher(names.get(first[1])).matches()
        ? take(first[1])
        : NONE;
  }

  /**
   * Takes an edge's source and destination. Either may have been chosen already, and is otherwise
   * {@link #NONE}.
   */
  public int[] takeEnds(int chosenSource, int chosenDestination) {
    int source = take(chosenSource);
    int destination = take(chosenDestination);
    if (KeyNames.namesBoth(names)) {
      if (source == NONE
          && destination == NONE
          && KeyNames.namesBoth(free().mapToObj(names::get).toList())) {
        checkFirstTwo();
        int[] pair = namedPair();
        return new int[] {take(pair[0]), take(pair[1])};
      }
      // Whoever chose one end may mean to turn the edges round.
      source = source != NONE ? source : take(KeyNames::isSource, KeyNames::isDestination);
      destination =
          destination != NONE ? destination : take(KeyNames::isDestination, KeyNames::isSource);
    }
    source = source != NONE ? source : take(next());
    return new int[] {source, destination != NONE ? destination : take(next())};
  }

  /** Among several names of ends, as in {@code source,src,dst}, the two that belong together. */
  private int[] namedPair() {
    List<int[]> pairs = new ArrayList<>();
    for (int source : named(KeyNames::isSource).toArray()) {
      named(KeyNames::isDestination)
          .forEach(destination -> pairs.add(new int[] {source, destination}));
    }
    List<String> ends =
        named(name -> KeyNames.isSource(name) || KeyNames.isDestination(name))
            .mapToObj(names::get)
            .toList();
    if (pairs.size() > 1) {
      pairs.removeIf(pair -> !KeyNames.belongTogether(names.get(pair[0]), names.get(pair[1])));
    }
    if (pairs.size() == 1
        || (pairs.size() > 1 && Arrays.equals(pairs.get(0), free().limit(2).toArray()))) {
      return pairs.get(0);
    }
    throw unclearEnds("any two of " + Messages.list(ends));
  }

  private GraphFluxException unclearEnds(String candidates) {
    return new GraphFluxException(
        String.format(
            "%s: the ends of its edges could be %s. Choose with %s and %s, or rename a pair.",
            place, candidates, Setting.SOURCE, Setting.DESTINATION));
  }

  /**
   * In {@code user,item,source,target} the last two may be where a click came from, and its label.
   */
  private void checkFirstTwo() {
    List<String> first = free().limit(2).mapToObj(names::get).toList();
    Predicate<String> isOwn =
        name -> KeyNames.isNode(name) || KeyNames.isSource(name) || KeyNames.isDestination(name);
    if (first.stream().allMatch(isOwn.negate().and(KeyNames::isKey))) {
      throw unclearEnds(Messages.list(first) + ", or the columns named like ends");
    }
  }

  private int next() {
    if (free().findAny().isEmpty()) {
      throw new GraphFluxException(
          String.format(
              "%s has too few columns for its keys: %s. Check that it is the right file, or pass"
                  + " %s.",
              place, Messages.list(names), Setting.SEPARATOR));
    }
    return taken.nextClearBit(0);
  }
}
