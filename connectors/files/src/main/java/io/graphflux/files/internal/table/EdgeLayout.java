package io.graphflux.files.internal.table;

import io.graphflux.GraphFluxException;
import io.graphflux.files.internal.ImportJob;
import io.graphflux.files.internal.ImportOptions;
import io.graphflux.files.internal.cell.Inference;
import io.graphflux.files.internal.cell.KeyColumns;
import io.graphflux.files.internal.cell.KeyNames;
import io.graphflux.files.internal.cell.Numbers;
import io.graphflux.files.internal.cell.TableSource;
import io.graphflux.files.internal.text.BadRow;
import io.graphflux.frame.ElementType;
import io.graphflux.graph.Relation;
import io.graphflux.internal.Messages;
import io.graphflux.internal.Setting;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.LongSummaryStatistics;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/**
 * Which columns of an edge table hold its ends and its relations. Where names do not tell, a pass
 * over the rows does, which leaves bad ones for the reading proper.
 *
 * @param relation {@link KeyColumns#NONE} if all edges are of one
 */
public record EdgeLayout(int source, int destination, int relation, List<Integer> taken) {
  private static final int PROBED_ROWS = 100_000;
  private static final String TYPED = Setting.EDGES.to("user:rates:movie=FILE");

  /** {@code table} gives only its names. */
  static EdgeLayout of(TableSpec spec, TableSource table, ImportJob job) {
    KeyColumns columns = new KeyColumns(table);
    int source = columns.take(chosen(table, Setting.SOURCE, spec.source));
    int destination = columns.take(chosen(table, Setting.DESTINATION, spec.destination));
    int relation = columns.take(chosen(table, Setting.RELATION_COLUMN, spec.relationColumn));
    if (spec.source == null) {
      columns.skipRowNumbers(2, "pass " + Setting.SOURCE.to("1"), job::notice);
    }
    if (spec.source == null && spec.destination == null && spec.relationColumn == null) {
      relation = columns.takeRelation();
      if (table.names().size() > 2
          && table.isNameless(1)
          && !table.isSpacer(0)
          && !table.isSpacer(1)) {
        relation = spec.probe(job, rows -> relationOfTriples(rows, spec.edgeSplit != null));
        columns.take(relation);
        if (relation != KeyColumns.NONE) {
          job.notice(
              String.format(
                  "%s: its rows are triples, with the relation in column %s.",
                  table.path(), relation + 1));
        }
      }
    }
    int[] ends = columns.takeEnds(source, destination);
    List<Integer> taken = columns.taken().filter(each -> !table.isSpacer(each)).boxed().toList();
    return new EdgeLayout(ends[0], ends[1], relation, taken);
  }

  private static int chosen(TableSource table, Setting setting, @Nullable String choice) {
    return choice == null ? KeyColumns.NONE : ColumnChoice.one(table, setting, choice);
  }

  /**
   * The column of relations, if a table with no header has rows such as {@code ann likes bob}: the
   * first column's keys come again in the third, and not in the second.
   *
   * @param isLikely whether the file is named as a knowledge graph's are, which may also have its
   *     relations last, or numbered
   */
  public static int relationOfTriples(TableSource rows, boolean isLikely) {
    List<Set<String>> seen = List.of(new HashSet<>(), new HashSet<>(), new HashSet<>());
    for (int row = 0; row < PROBED_ROWS && nextGood(rows); row++) {
      if (!isLikely && Numbers.isNumber(rows.cell(1).toString())) {
        return KeyColumns.NONE;
      }
      for (int column = 0; column < seen.size(); column++) {
        seen.get(column).add(rows.cell(column).toString());
      }
    }
    return relationAmong(seen, rows, isLikely);
  }

  private static int relationAmong(List<Set<String>> seen, TableSource rows, boolean isLikely) {
    long inSecond = seen.get(1).stream().filter(seen.get(0)::contains).count();
    long inThird = seen.get(2).stream().filter(seen.get(0)::contains).count();
    int seconds = seen.get(1).size();
    int thirds = seen.get(2).size();
    Inference third = new Inference(new ImportOptions());
    seen.get(2).forEach(cell -> third.add(cell, true));
    boolean thirdIsText = third.typeOfMost().element() == ElementType.TEXT;
    boolean recurInThird = isLikely ? inThird > 2 * inSecond : inThird > 0 && inSecond == 0;
    if (recurInThird && seconds <= (thirdIsText ? thirds : thirds / 2)) {
      return 1;
    }
    if (thirdIsText && inSecond == 0 && (inThird > 0 || seconds < thirds)) {
      throw new GraphFluxException(
          String.format(
              "%s has no header, and its second column could hold destinations or relations. Add a"
                  + " header, or name the table with %s and pass %s or %s.",
              rows.path(),
              Setting.EDGES,
              Setting.DESTINATION.to("2"),
              Setting.RELATION_COLUMN.to("2")));
    }
    return isLikely && thirdIsText ? 2 : KeyColumns.NONE;
  }

  /**
   * Refuses ends such as {@code user} and {@code movie} whose numbers overlap, as one node type.
   */
  public static void checkOneType(TableSource rows, int source, int destination) {
    List<String> names = List.of(rows.names().get(source), rows.names().get(destination));
    if (!KeyNames.nameTwoTypes(names.get(0), names.get(1))) {
      return;
    }
    LongSummaryStatistics sources = new LongSummaryStatistics();
    LongSummaryStatistics destinations = new LongSummaryStatistics();
    while (nextGood(rows)) {
      Long from = Numbers.shortInteger(rows.cell(source));
      Long to = Numbers.shortInteger(rows.cell(destination));
      if (from == null || to == null) {
        return;
      }
      sources.accept(from);
      destinations.accept(to);
      if (sources.getMax() >= destinations.getMin() && destinations.getMax() >= sources.getMin()) {
        throw new GraphFluxException(
            String.format(
                "%s: %s and %s seem to be two node types, and their numbers overlap. Import it with"
                    + " its relation, as in %s, or as node:edge:node if they are one type.",
                rows.path(), Messages.quote(names.get(0)), Messages.quote(names.get(1)), TYPED));
      }
    }
  }

  /** The relation whose ends are the listed node types that have this table's keys. */
  Relation relationAmong(Map<String, NodeCollector> types, String name, TableSource rows) {
    int[] ends = {source, destination};
    List<String> names = List.copyOf(types.keySet());
    long[][] found = new long[ends.length][names.size()];
    long count = 0;
    for (; nextGood(rows); count++) {
      for (int end = 0; end < ends.length; end++) {
        int type = 0;
        for (NodeCollector nodes : types.values()) {
          found[end][type++] += nodes.find(rows.cell(ends[end])) >= 0 ? 1 : 0;
        }
      }
    }
    String[] chosen = new String[ends.length];
    for (int end = 0; end < ends.length; end++) {
      long[] keys = found[end];
      long all = count;
      long least = Arrays.stream(keys).anyMatch(each -> each == all) ? all : 1;
      List<String> fitting =
          IntStream.range(0, keys.length)
              .filter(type -> keys[type] >= least)
              .mapToObj(names::get)
              .toList();
      if (fitting.size() != 1) {
        String fit =
            fitting.isEmpty()
                ? "none of the node types " + Messages.list(names)
                : "the node types " + Messages.list(fitting);
        throw new GraphFluxException(
            String.format(
                "%s, %s: its keys fit %s. Name the relation, as in %s.",
                rows.path(), rows.describe(ends[end]), fit, TYPED));
      }
      chosen[end] = fitting.get(0);
    }
    return new Relation(chosen[0], name, chosen[1]);
  }

  private static boolean nextGood(TableSource rows) {
    while (true) {
      try {
        return rows.next();
      } catch (BadRow e) {
        LoggerFactory.getLogger(EdgeLayout.class).trace("A bad row is left out", e);
      }
    }
  }
}
