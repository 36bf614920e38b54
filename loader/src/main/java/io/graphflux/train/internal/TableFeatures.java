package io.graphflux.train.internal;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.graphflux.frame.Column;
import io.graphflux.frame.ColumnType;
import io.graphflux.frame.ElementType;
import io.graphflux.frame.Frame;
import io.graphflux.frame.internal.FeatureEncoder;
import io.graphflux.frame.internal.Recipe;
import io.graphflux.graph.GraphInfo;
import io.graphflux.graph.internal.Names;
import io.graphflux.graph.internal.Part;
import io.graphflux.internal.Messages;
import io.graphflux.live.internal.event.GrowingRows;
import io.graphflux.sample.Plan;
import io.graphflux.sample.internal.plan.PlanKey;
import io.graphflux.sample.internal.plan.SeedParts;
import io.graphflux.sample.internal.plan.SeedTable;
import java.math.BigDecimal;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** Makes the {@code edge_attr} of a table of links as the graph makes that of its own edges. */
final class TableFeatures {
  private TableFeatures() {}

  /** The plan as it is, unless its relation has a recipe and its table has features. */
  static Plan made(Plan plan, GraphInfo graph) {
    return plan.table()
        .map(SeedTable::frame)
        .flatMap(
            table ->
                PlanKey.SEED_TABLE.check(
                    () -> made(table, SeedParts.of(plan.spec(), graph), graph)))
        .map(plan::seedTable)
        .orElse(plan);
  }

  /** The table with that column, if the relation has a recipe and the table has features. */
  static Optional<Frame> made(Frame table, Part links, GraphInfo graph) {
    ColumnType type = links.info(graph).columns().get(Names.EDGE_FEATURES);
    Recipe recipe = type == null ? null : type.recipe().orElse(null);
    if (type == null || recipe == null) {
      return Optional.empty();
    }
    long found = recipe.columns().stream().filter(table.columns()::containsKey).count();
    boolean bringsVectors = table.columns().containsKey(Names.EDGE_FEATURES);
    if (found == 0 && !bringsVectors) {
      return Optional.empty();
    }
    if (found < recipe.sources().size() || bringsVectors) {
      throw new IllegalArgumentException(
          "The graph makes edge_attr from raw columns. In its place, give the table"
              + " those: "
              + Messages.list(recipe.columns())
              + ".");
    }
    FeatureEncoder encoder = new FeatureEncoder(type);
    GrowingRows rows = new GrowingRows(type);
    for (long row = 0; row < table.length(); row++) {
      long id = row;
      try {
        rows.add(encoder.encode(source -> raw(recipe, recipe.sources().get(source), table, id)));
      } catch (IllegalArgumentException e) {
        throw new IllegalArgumentException("Row " + (row + 1) + ": " + e.getMessage(), e);
      }
    }
    Map<String, Column> columns = new HashMap<>(table.columns());
    columns.put(Names.EDGE_FEATURES, rows.toColumn());
    return Optional.of(Frame.of(table.length(), columns));
  }

  /** A table's columns have the types that their cells suggest, and not those of the graph's. */
  private static byte[] raw(Recipe recipe, Recipe.Source source, Frame table, long row) {
    Column column = table.column(source.column());
    boolean isText = column.type().element() == ElementType.TEXT;
    if (source.kind() == Recipe.Kind.ONE_HOT) {
      return (isText ? column.getText(row) : category(source, column, row)).getBytes(UTF_8);
    }
    if (isText || column.type().width() != source.width()) {
      throw new IllegalArgumentException(
          "Column "
              + Messages.quote(source.column())
              + " needs "
              + source.width()
              + " numbers a row.");
    }
    ByteBuffer numbers =
        ByteBuffer.allocate(source.width() * Double.BYTES).order(ByteOrder.LITTLE_ENDIAN);
    for (int item = 0; item < source.width(); item++) {
      numbers.putDouble(column.getDouble(row, item));
    }
    FeatureEncoder.refuseGap(recipe, source, numbers.array());
    return numbers.array();
  }

  private static String category(Recipe.Source source, Column column, long row) {
    if (column.type().element() == ElementType.BOOL) {
      String word = Boolean.toString(column.getLong(row) != 0);
      return source.categories().stream().filter(word::equalsIgnoreCase).findFirst().orElse(word);
    }
    if (column.type().timeUnit().isPresent()) {
      throw new IllegalArgumentException(
          "Column "
              + Messages.quote(source.column())
              + " was read as times, and needs categories.");
    }
    return IntStream.range(0, column.type().width())
        .mapToDouble(item -> column.getDouble(row, item))
        .filter(Double::isFinite)
        .mapToObj(number -> BigDecimal.valueOf(number).stripTrailingZeros().toPlainString())
        .collect(Collectors.joining("|"));
  }
}
