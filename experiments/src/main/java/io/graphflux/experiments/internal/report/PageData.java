package io.graphflux.experiments.internal.report;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.graphflux.experiments.internal.results.Point;
import io.graphflux.experiments.internal.results.Results;
import io.graphflux.experiments.internal.results.Run;
import java.util.List;
import java.util.function.ToDoubleFunction;
import org.jspecify.annotations.Nullable;

/** The JSON that {@code report.js} draws. */
final class PageData {
  private PageData() {}

  static ObjectNode of(Results results) {
    ObjectNode page = JsonNodeFactory.instance.objectNode();
    page.put("version", 1).put("name", results.name()).put("trials", results.runs().size());
    Comparison.failures(results).forEach(page.putArray("failures")::add);
    ArrayNode comparisons = page.putArray("comparisons");
    for (Comparison comparison : Comparison.of(results)) {
      ObjectNode node = comparisons.addObject().put("setting", comparison.setting());
      Findings.of(comparison).forEach(node.putArray("findings")::add);
      List<Figure> figures = comparison.figures();
      figures.stream().map(Figure::title).forEach(node.putArray("figures")::add);
      ArrayNode policies = node.putArray("policies");
      comparison.policies().forEach(repeats -> policy(repeats, figures, policies.addObject()));
    }
    return page;
  }

  private static void policy(Repeats repeats, List<Figure> figures, ObjectNode node) {
    node.put("name", repeats.policy())
        .put("bottleneck", repeats.bottleneck())
        .put("failed", repeats.failed())
        .put("typical", repeats.typical().repeat());
    ArrayNode cells = node.putArray("figures");
    for (Figure figure : figures) {
      Spread spread = repeats.spread(figure);
      ObjectNode cell = cells.addObject();
      cell.put("median", rounded(spread.median()))
          .put("text", figure.unit().format(spread.median()))
          .put("range", spread.range(figure.unit()));
      spread.values().forEach(cell.putArray("values")::add);
    }
    ArrayNode runs = node.putArray("runs");
    repeats.runs().forEach(run -> series(run, runs.addObject()));
  }

  private static void series(Run run, ObjectNode node) {
    node.put("repeat", run.repeat());
    column(run, node.putArray("seconds"), Point::seconds);
    column(run, node.putArray("throughput"), Point::batchesPerSecond);
    column(run, node.putArray("wait"), point -> 100 * point.waitShare());
    column(run, node.putArray("memory"), point -> point.heldBytes() / Unit.MEBIBYTE);
    column(run, node.putArray("budget"), point -> point.budgetBytes() / Unit.MEBIBYTE);
    column(run, node.putArray("queue"), Point::queueDepth);
    column(run, node.putArray("window"), Point::window);
    column(run, node.putArray("p50"), Point::p50Millis);
    column(run, node.putArray("p90"), Point::p90Millis);
    column(run, node.putArray("p99"), Point::p99Millis);
  }

  private static void column(Run run, ArrayNode column, ToDoubleFunction<Point> value) {
    run.series().forEach(point -> column.add(rounded(value.applyAsDouble(point))));
  }

  /** Null, a gap in a line, where there is no number. */
  private static @Nullable Double rounded(double value) {
    return Double.isFinite(value) ? Math.rint(value * 1000) / 1000 : null;
  }
}
