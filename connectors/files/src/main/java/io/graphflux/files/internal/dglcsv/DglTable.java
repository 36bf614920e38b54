package io.graphflux.files.internal.dglcsv;

import io.graphflux.GraphFluxException;
import io.graphflux.files.internal.ImportJob;
import io.graphflux.files.internal.cell.Cell;
import io.graphflux.files.internal.cell.Numbers;
import io.graphflux.files.internal.cell.TableSource;
import io.graphflux.files.internal.dglcsv.MetaYaml.Part;
import io.graphflux.files.internal.table.TableSpec;
import io.graphflux.files.internal.table.TableView;
import io.graphflux.graph.internal.Names;
import io.graphflux.internal.Messages;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.function.DoubleConsumer;
import java.util.function.Predicate;
import java.util.regex.Pattern;

/** One of the dataset's tables. Node ids belong to their graph, so in a list a key names both. */
final class DglTable implements TableView {
  private static final Pattern NUMBERS =
      Pattern.compile("(?=.*[\\[,])(?=.*\\d)[-+0-9.eE, \\[\\]()]+");
  private static final Pattern BOOLEANS =
      Pattern.compile("[ \\[(]*+(?:(?:True|False)[, \\[\\]()]*+)++");

  private final TableSource table;
  private final int graphColumn;
  private final int[] idColumns;
  private final boolean isList;
  private final Cell cell = new Cell();
  private final Predicate<String> isGraph;

  /** Opens a table as it is, whatever graphs it names. */
  DglTable(Part part, ImportJob job) {
    this(part, job, false, graph -> true);
  }

  DglTable(Part part, ImportJob job, boolean isList, Predicate<String> isGraph) {
    TableSpec spec = TableSpec.ofRows(part.file());
    spec.header = true;
    spec.separator = part.separator();
    spec.comments = Objects.requireNonNullElse(job.options().comments, false);
    table = spec.open(job);
    this.isList = isList;
    this.isGraph = isGraph;
    graphColumn = table.names().indexOf(part.graphField());
    idColumns = part.idFields().stream().mapToInt(table.names()::indexOf).toArray();
    for (String field : part.idFields().isEmpty() ? List.of(part.graphField()) : part.idFields()) {
      if (!table.names().contains(field)) {
        table.close();
        throw new GraphFluxException(
            part.file()
                + " has no column "
                + Messages.quote(field)
                + ". In meta.yaml, name one of: "
                + Messages.list(table.names())
                + ".");
      }
    }
  }

  static String keyInList(String graph, String id) {
    return id + " of graph " + graph;
  }

  @Override
  public TableSource table() {
    return table;
  }

  /** A table with no column for it is about graph 0. */
  String graph() {
    return graphColumn < 0 ? "0" : filled(graphColumn);
  }

  String nodeId() {
    return filled(idColumns[0]);
  }

  private String filled(int column) {
    if (table.cell(column).isEmpty()) {
      throw error(column, "the id is empty. Fill it in, or remove the row");
    }
    return table.cell(column).toString();
  }

  @Override
  public boolean next() {
    boolean found = table.next();
    if (found && !isGraph.test(graph())) {
      throw error(
          "graph "
              + Messages.quote(graph())
              + " is unknown. List it in graph_data, or without that give it a node");
    }
    return found;
  }

  @Override
  public Cell cell(int column) {
    boolean inList =
        isList && (column == idColumns[0] || column == idColumns[idColumns.length - 1]);
    return inList ? cell.view(keyInList(graph(), filled(column))) : table.cell(column);
  }

  /** A comma is always between the numbers of a list. */
  @Override
  public boolean hasDecimalCommas() {
    return false;
  }

  /** DGL reads a list as Python does, in which a boolean is a number. */
  @Override
  public void numbers(int column, DoubleConsumer to) {
    String list = table.cell(column).toString();
    if (BOOLEANS.matcher(list).matches()) {
      Numbers.items(list).stream()
          .filter(item -> !item.isEmpty())
          .forEach(item -> to.accept(item.equals("True") ? 1 : 0));
    } else {
      TableView.super.numbers(column, to);
    }
  }

  /**
   * Says which columns are ids, which have no name, and by the first row which are lists. DGL's
   * usual {@code feat} and {@code label} get our names, if those are free.
   */
  void describe(TableSpec spec, ImportJob job) {
    if (spec.nodeType != null) {
      spec.key = position(idColumns[0]);
    } else if (spec.relation != null) {
      spec.source = position(idColumns[0]);
      spec.destination = position(idColumns[1]);
    }
    boolean hasRow = table.next();
    for (int column = 0; column < names().size(); column++) {
      String name = names().get(column);
      if (column == graphColumn && idColumns.length > 0) {
        spec.skipped.add(position(column));
      } else if (name.equals("column_" + position(column)) || name.startsWith("Unnamed")) {
        job.notice(path() + ", column " + position(column) + ": skipped, since it has no name.");
        spec.skipped.add(position(column));
      } else if (hasRow && !isId(column)) {
        describeValues(spec, column);
      }
    }
  }

  private void describeValues(TableSpec spec, int column) {
    String given = names().get(column);
    String features = spec.relation == null ? Names.FEATURES : Names.EDGE_FEATURES;
    boolean isFeatures =
        given.equals("feat") && idColumns.length > 0 && !names().contains(features);
    boolean isLabel = given.equals("label") && !names().contains(Names.LABEL);
    String first = table.cell(column).toString();
    boolean holdsList = spellsList(first);
    boolean isNumber =
        Numbers.isNumber(first) || Numbers.isMissing(first) || BOOLEANS.matcher(first).matches();
    if (isFeatures && (holdsList || isNumber)) {
      spec.vectors.put(features, position(column));
    } else if (holdsList) {
      spec.vectors.put(isLabel ? Names.LABEL : given, position(column));
    } else if (isLabel && isNumber) {
      spec.renamed.put(position(column), Names.LABEL);
    } else if (isLabel) {
      spec.label = position(column);
    }
  }

  private static boolean spellsList(String cell) {
    return NUMBERS.matcher(cell).matches()
        || (BOOLEANS.matcher(cell).matches() && cell.matches(".*[\\[,].*"));
  }

  private boolean isId(int column) {
    return column == graphColumn || Arrays.stream(idColumns).anyMatch(id -> id == column);
  }

  private static String position(int column) {
    return Integer.toString(column + 1);
  }
}
