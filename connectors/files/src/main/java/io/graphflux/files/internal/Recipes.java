package io.graphflux.files.internal;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import io.graphflux.files.MissingFeatures;
import io.graphflux.frame.ColumnType;
import io.graphflux.frame.internal.Recipe;
import io.graphflux.graph.Graph;
import io.graphflux.graph.internal.fit.Fitting;
import io.graphflux.internal.Setting;
import java.util.List;

/**
 * The last step of an import: it computes standardized and one-hot features, once edges and splits
 * are final.
 */
final class Recipes {
  private Recipes() {}

  static Graph apply(Graph graph, ImportJob job) {
    ImportOptions options = job.options();
    if (options.like != null) {
      options.like.check(graph.info());
    }
    job.progress("making features", Double.NaN);
    Graph fitted =
        Fitting.first(graph, job.scratch(), (column, type) -> start(column, type, options));
    List<String> lines = Fitting.describe(fitted.info());
    lines.forEach(job::notice);
    if (lines.isEmpty() && options.missingFeatures == MissingFeatures.MEAN) {
      job.notice(
          Setting.MISSING_FEATURES.to("mean") + " changes nothing, since no table has features.");
    }
    return fitted;
  }

  private static ColumnType start(
      Fitting.ColumnOf column, ColumnType given, ImportOptions options) {
    ColumnType type =
        options.like == null
            ? given
            : requireNonNull(options.like.columnsOf(column.part()).get(column.name()));
    Recipe recipe = type.recipe().orElseThrow();
    return new Recipe(
            recipe.sources(),
            options.missingIn(recipe),
            options.similarIn(recipe),
            recipe.rows(),
            recipe.fixed() || options.like != null)
        .typeOf(requireNonNullElse(options.featureType, type.element()));
  }
}
