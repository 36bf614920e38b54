package io.graphflux.frame.internal;

import com.fasterxml.jackson.annotation.JsonProperty;
import io.graphflux.frame.ColumnType;
import io.graphflux.frame.ElementType;
import io.graphflux.internal.Json;
import io.graphflux.internal.Messages;
import io.graphflux.internal.Sha256;
import java.util.Collections;
import java.util.List;
import java.util.Map;

/**
 * How a feature vector is made from raw columns of the same rows. {@link FeatureEncoder} does it.
 *
 * @param sources in the order in which their numbers stand in the vector
 * @param rows how many training rows the statistics and categories came from
 * @param fixed whether those rows were another graph's, so that no split fits it again
 */
public record Recipe(
    List<Source> sources, Missing missing, Similar similar, @Json.Count long rows, boolean fixed) {
  /** What stands in the vector for a missing number. */
  public enum Missing {
    /** Zero, for a row that nothing describes. Any other gap is refused on its way in. */
    @JsonProperty("error")
    ERROR,
    @JsonProperty("zero")
    ZERO,
    @JsonProperty("nan")
    NAN,
    @JsonProperty("mean")
    MEAN
  }

  /** What to do with categories that are alike, as {@link CategoryNames#merged} has it. */
  public enum Similar {
    @JsonProperty("error")
    ERROR,
    @JsonProperty("keep")
    KEEP,
    @JsonProperty("merge")
    MERGE
  }

  /** What is done to a raw column. One-hot columns are text, and the others float64. */
  public enum Kind {
    @JsonProperty("as_is")
    AS_IS,
    @JsonProperty("standardized")
    STANDARDIZED,
    @JsonProperty("one_hot")
    ONE_HOT
  }

  /** A raw column, with a mean and a deviation for each number of a row, or with its categories. */
  public record Source(
      String column,
      Kind kind,
      List<Double> means,
      List<Double> deviations,
      List<String> categories) {
    public Source {
      means = List.copyOf(means);
      deviations = List.copyOf(deviations);
      categories = List.copyOf(categories);
      if (means.size() != deviations.size()
          || !(kind == Kind.ONE_HOT ? means : categories).isEmpty()
          || !means.stream().allMatch(Double::isFinite)
          || !deviations.stream().allMatch(each -> each > 0 && Double.isFinite(each))
          || categories.stream().distinct().count() < categories.size()) {
        throw new IllegalArgumentException(
            "The source "
                + Messages.quote(column)
                + " needs either distinct categories, or a mean and a positive deviation for each"
                + " number.");
      }
    }

    /** One that has not been fitted, for a raw column of this type. */
    public static Source unfitted(String column, Kind kind, ColumnType type) {
      int numbers = kind == Kind.ONE_HOT ? 0 : type.width();
      return new Source(
          column,
          kind,
          Collections.nCopies(numbers, 0.0),
          Collections.nCopies(numbers, 1.0),
          List.of());
    }

    /** How many numbers it gives the vector. */
    public int width() {
      return means.size() + categories.size();
    }

    /** Whether a raw column of this type serves. */
    public boolean reads(ColumnType type) {
      return kind == Kind.ONE_HOT
          ? type.element() == ElementType.TEXT
          : type.element() == ElementType.FLOAT64 && type.width() == width();
    }

    /** What stands in the vector for one of a row's numbers. */
    double encode(int item, double value, Missing missing) {
      if (Double.isNaN(value) && missing != Missing.MEAN) {
        return missing == Missing.NAN ? Double.NaN : 0;
      }
      double filled = Double.isNaN(value) ? means.get(item) : value;
      return kind == Kind.AS_IS ? filled : (filled - means.get(item)) / deviations.get(item);
    }

    @Override
    public String toString() {
      return Messages.printable(column)
          + switch (kind) {
            case AS_IS -> "";
            case STANDARDIZED -> " (standardized)";
            case ONE_HOT -> " (one-hot: " + Messages.list(categories) + ")";
          };
    }
  }

  public Recipe {
    sources = List.copyOf(sources);
    if (sources.isEmpty()) {
      throw new IllegalArgumentException("A recipe has at least one source.");
    }
  }

  /** The type of its vectors. */
  public ColumnType typeOf(ElementType element) {
    return ColumnType.of(element, width()).withRecipe(this);
  }

  public int width() {
    return sources.stream().mapToInt(Source::width).reduce(0, Math::addExact);
  }

  /** The names of the raw columns. */
  public List<String> columns() {
    return sources.stream().map(Source::column).toList();
  }

  /** Whether these columns include all its raw ones. */
  public boolean findsSourcesIn(Map<String, ColumnType> columns) {
    return sources.stream()
        .allMatch(
            source -> {
              ColumnType type = columns.get(source.column);
              return type != null && source.reads(type);
            });
  }

  /**
   * A hash that two recipes share if they make the same vector of any raw values that both take.
   */
  public String meaning() {
    Sha256 hash = new Sha256();
    for (Source source : sources) {
      hash.add(source.column).add(source.kind.name()).add(source.width());
      source.categories.forEach(hash::add);

      for (int item = 0; item < source.means.size(); item++) {
        hash.add(Double.doubleToLongBits(source.encode(item, Double.NaN, missing)));
        if (source.kind == Kind.STANDARDIZED) {
          hash.add(Double.doubleToLongBits(source.means.get(item)))
              .add(Double.doubleToLongBits(source.deviations.get(item)));
        }
      }
    }
    return hash.finish();
  }

  /** A hash of all that decides what later events and splits do. */
  public String id() {
    return new Sha256()
        .add(meaning())
        .add(missing.name())
        .add(similar.name())
        .add(fixed ? 1 : 0)
        .finish();
  }

  @Override
  public String toString() {
    return "made from "
        + Messages.list(sources)
        + "; fitted on "
        + Messages.count(rows)
        + (fixed ? " rows of another store" : " rows");
  }
}
