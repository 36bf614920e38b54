package io.graphflux.split;

import io.graphflux.frame.Column;
import io.graphflux.graph.internal.Names;
import io.graphflux.internal.Messages;
import io.graphflux.internal.Setting;
import io.graphflux.internal.SettingException;
import java.util.List;
import java.util.Locale;

/**
 * A split rule that uses no randomness, for {@link NodeSplit#of}, {@link EdgeSplit#of} or {@link
 * GraphSplit#of}. Immutable.
 *
 * <p>A new split replaces the one of its name, and any two of {@code train}, {@code val} and {@code
 * test} that are made together replace all three. An overlap with a split that stays is an error.
 */
public final class SplitBy {
  private final SplitRule rule;

  private SplitBy(SplitRule rule) {
    this.rule = rule;
  }

  /**
   * A split for each text or class name in a column, in lower case. {@code valid} and {@code
   * validation} are {@code val}, and a row with no value is in none.
   */
  public static SplitBy column(String column) {
    return new SplitBy(new ColumnRule(column));
  }

  /** One split, of the rows in which a column is true or 1. */
  public static SplitBy mask(String name, String column) {
    return new SplitBy(new MaskRule(name, column));
  }

  /** One split, of these node ids, edge ids or positions in a list. */
  public static SplitBy ids(String name, long... ids) {
    return new SplitBy(new IdRule(name, Column.of(ids)));
  }

  /** One split, of all that is in no other. */
  public static SplitBy rest(String name) {
    return new SplitBy(new RestRule(name));
  }

  /**
   * Cuts the n rows, from early to late, at ⌊n·train⌋ and ⌊n·(train + val)⌋. A cut among equal
   * times moves to before the first of them.
   */
  public static SplitBy time(String column, double train, double val) {
    return new SplitBy(new TimeRatioRule(column, new RatioRule(train, val)));
  }

  /**
   * Cuts at moments, each of which is the first of the next split.
   *
   * @param cutoffs from early to late: numbers in the column's unit, or dates such as {@code
   *     2020-01-31} or {@code 2020-01-31T12:00:00Z}
   * @param names one more than the cutoffs; by default {@code train}, {@code val} and {@code test}
   */
  public static SplitBy cutoffs(String column, List<String> cutoffs, String... names) {
    List<String> all = names.length == 0 ? Parts.USUAL : List.of(names);
    all.forEach(Names::checkSplit);
    if (all.size() != cutoffs.size() + 1) {
      throw new SettingException(
          "There is one split more than there are cutoffs, so "
              + Messages.list(cutoffs)
              + " cannot give "
              + Messages.list(all)
              + ". Name each split with "
              + Setting.NAME
              + ".");
    }
    if (all.size() > Parts.MOST
        || all.stream().map(name -> name.toLowerCase(Locale.ROOT)).distinct().count()
            < all.size()) {
      throw new IllegalArgumentException(
          "Give at most "
              + Parts.MOST
              + " names that all differ, unlike "
              + Messages.list(all)
              + ".");
    }
    return new SplitBy(new CutoffRule(column, List.copyOf(cutoffs), all));
  }

  /** Takes away those of these splits that there are, which must be at least one. */
  public static SplitBy removing(String... names) {
    return new SplitBy(new RemovalRule(List.of(names)));
  }

  SplitRule rule() {
    return rule;
  }
}
