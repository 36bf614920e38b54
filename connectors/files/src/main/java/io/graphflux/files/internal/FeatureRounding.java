package io.graphflux.files.internal;

import static java.util.Objects.requireNonNull;

import io.graphflux.frame.Column;
import io.graphflux.frame.ColumnType;
import io.graphflux.frame.ElementType;
import io.graphflux.frame.Frame;
import io.graphflux.frame.internal.Elements;
import io.graphflux.graph.Graph;
import io.graphflux.graph.Relation;
import io.graphflux.graph.internal.Names;
import io.graphflux.internal.Messages;
import io.graphflux.internal.Setting;
import io.graphflux.internal.SettingException;
import io.graphflux.memory.internal.Region;
import io.graphflux.memory.internal.Rows;
import java.util.Map;
import java.util.Optional;

/** Stores the floating-point {@code x} and {@code edge_attr} of an import as another type. */
public final class FeatureRounding {

  private static final Map<ElementType, Precision> PRECISIONS =
      Map.of(
          ElementType.FLOAT16, new Precision(10, 15),
          ElementType.BFLOAT16, new Precision(7, 127),
          ElementType.FLOAT32, new Precision(23, 127));

  private final ElementType element;
  private final Precision precision;
  private final ImportJob job;
  private boolean found;
  private boolean changed;

  private record Precision(int fractionBits, int largestExponent) {
    /** The nearest value, and of two the even one. It rounds once, even from a double. */
    double round(double value) {
      int shift = fractionBits - Math.max(Math.getExponent(value), 1 - largestExponent);
      return Math.scalb(Math.rint(Math.scalb(value, shift)), -shift);
    }

    double largest() {
      return Math.scalb(2 - Math.scalb(1.0, -fractionBits), largestExponent);
    }
  }

  FeatureRounding(ElementType element, ImportJob job) {
    this.element = element;
    this.job = job;
    precision = requireNonNull(PRECISIONS.get(element));
  }

  /** The type of that name, if features can be stored as it. */
  public static ElementType named(String name) {
    return PRECISIONS.keySet().stream()
        .filter(type -> type.toString().equalsIgnoreCase(name))
        .findFirst()
        .orElseThrow(
            () ->
                new SettingException(
                    Setting.FEATURE_TYPE
                        + " is float16, bfloat16 or float32, not "
                        + Messages.quote(name)
                        + "."));
  }

  /** Replaces the graph's features in the job's builder, and says whether any changed. */
  boolean apply(Graph graph) {
    for (String type : graph.nodeSets().keySet()) {
      convert(graph.nodes(type), Names.FEATURES, "node type " + Messages.quote(type))
          .ifPresent(column -> job.builder().nodeColumn(type, Names.FEATURES, column));
    }
    for (Relation relation : graph.edgeSets().keySet()) {
      convert(graph.edges(relation), Names.EDGE_FEATURES, relation.toString())
          .ifPresent(column -> job.builder().edgeColumn(relation, Names.EDGE_FEATURES, column));
    }
    if (!found) {
      job.notice(
          Setting.FEATURE_TYPE
              + " changes nothing, since there is no floating-point x or edge_attr.");
    }
    return changed;
  }

  private Optional<Column> convert(Frame frame, String name, String owner) {
    Column given = frame.columns().get(name);
    if (given != null && given.type().recipe().isPresent()) {
      // It is made later, from its raw columns, in the type that was asked for.
      found = true;
      return Optional.empty();
    }
    if (given == null || !given.type().element().isFloatingPoint() || given.type().width() == 0) {
      return Optional.empty();
    }
    found = true;
    if (given.type().element() == element) {
      return Optional.empty();
    }
    changed = true;
    ElementType from = given.type().element();
    ColumnType type =
        ColumnType.of(element, given.type().shape().stream().mapToInt(Integer::intValue).toArray());
    Rows rows = given.rows();
    Spill rounded = new Spill(job.scratch());
    double largest = precision.largest();
    String step = "rounding " + name;
    for (long row = 0; row < rows.count(); row++) {
      if (row % 4096 == 0) {
        job.progress(step, (double) row / rows.count());
      }
      Region chunk = rows.chunkOf(row);
      for (int item = 0; item < type.width(); item++) {
        double value =
            Elements.readDouble(from, chunk, rows.offsetOf(row) + (long) item * from.bytes());
        double nearest = precision.round(value);
        if (Math.abs(nearest) > largest && Double.isFinite(value)) {
          throw tooLarge("Column " + name + " of " + owner + ", " + place(frame, row), value, from);
        }
        rounded.add(Elements.floatBits(nearest, element), element.bytes());
      }
    }
    return Optional.of(job.scratch().column(type, rounded.finish(type.rowBytes())));
  }

  private static String place(Frame frame, long row) {
    Column keys = frame.columns().get(Names.KEY);
    boolean isText = keys != null && keys.type().element() == ElementType.TEXT;
    return "row "
        + row
        + " from 0"
        + (keys != null && isText ? " (key " + Messages.quote(keys.getText(row)) + ")" : "");
  }

  private IllegalArgumentException tooLarge(String place, double value, ElementType from) {
    boolean fitsWider = element == ElementType.FLOAT16 && Float.isFinite((float) value);
    return new SettingException(
        place
            + ": "
            + (from == ElementType.FLOAT64 ? Double.toString(value) : Float.toString((float) value))
            + " would be infinite as "
            + element
            + ". Scale the column, or "
            + (fitsWider
                ? "pass " + Setting.FEATURE_TYPE.to("bfloat16 or float32") + "."
                : "leave out " + Setting.FEATURE_TYPE + "."));
  }
}
