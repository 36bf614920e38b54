package io.graphflux.graph.internal.fit;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.graphflux.frame.Frame;
import io.graphflux.frame.internal.CategoryNames;
import io.graphflux.frame.internal.FeatureEncoder;
import io.graphflux.frame.internal.Recipe;
import io.graphflux.internal.Messages;
import io.graphflux.internal.Setting;
import io.graphflux.internal.SettingException;
import io.graphflux.memory.internal.Values;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;
import java.util.SortedSet;
import java.util.TreeSet;
import java.util.stream.IntStream;

/** Takes means, deviations and categories from some rows, in the order of their ids. */
final class Statistics {
  private static final int MOST_CATEGORIES = 4096;

  private Statistics() {}

  /** The recipe with the statistics of these rows. The caller pins the frame. */
  static Recipe fit(Recipe recipe, Frame frame, BitSet rows) {
    return new Recipe(
        recipe.sources().stream()
            .map(
                source -> {
                  Values raw = frame.column(source.column()).values();
                  return source.kind() == Recipe.Kind.ONE_HOT
                      ? categories(source, raw, rows, recipe.similar())
                      : moments(source, raw, rows);
                })
            .toList(),
        recipe.missing(),
        recipe.similar(),
        rows.cardinality(),
        false);
  }

  /** By Welford's method, which gives a constant column a deviation of exactly 0. */
  private static Recipe.Source moments(Recipe.Source source, Values raw, BitSet rows) {
    long[] counts = new long[source.width()];
    double[] means = new double[counts.length];
    double[] squares = new double[counts.length];
    for (int row = rows.nextSetBit(0); row >= 0; row = rows.nextSetBit(row + 1)) {
      byte[] bytes = raw.row(row).toByteArray();
      for (int item = 0; item < counts.length; item++) {
        double value = FeatureEncoder.number(bytes, item);
        if (Float.isFinite((float) value)) {
          double step = value - means[item];
          means[item] += step / (double) ++counts[item];
          squares[item] += step * (value - means[item]);
        }
      }
    }
    return new Recipe.Source(
        source.column(),
        source.kind(),
        Arrays.stream(means).boxed().toList(),
        IntStream.range(0, counts.length)
            .mapToDouble(item -> Math.sqrt(squares[item] / (double) counts[item]))
            .mapToObj(deviation -> deviation > 0 ? deviation : 1)
            .toList(),
        List.of());
  }

  private static Recipe.Source categories(
      Recipe.Source source, Values raw, BitSet rows, Recipe.Similar similar) {
    SortedSet<String> names = new TreeSet<>();
    for (int row = rows.nextSetBit(0); row >= 0; row = rows.nextSetBit(row + 1)) {
      names.addAll(CategoryNames.in(new String(raw.row(row).toByteArray(), UTF_8), similar));
      if (names.size() > MOST_CATEGORIES) {
        throw new SettingException(
            "Column "
                + Messages.quote(source.column())
                + " has more than "
                + Messages.count(MOST_CATEGORIES)
                + " categories, which is the limit of "
                + Setting.ONE_HOT
                + ". Import it with "
                + Setting.CATEGORIES
                + ", or as nodes with "
                + Setting.FOREIGN_KEY
                + ".");
      }
    }
    return new Recipe.Source(
        source.column(), source.kind(), List.of(), List.of(), List.copyOf(names));
  }
}
