package io.graphflux.files.internal.table;

import io.graphflux.GraphFluxException;
import io.graphflux.files.internal.EdgeTable;
import io.graphflux.files.internal.ImportJob;
import io.graphflux.files.internal.Scratch;
import io.graphflux.files.internal.Spill;
import io.graphflux.files.internal.cell.Cell;
import io.graphflux.files.internal.cell.EndNames;
import io.graphflux.files.internal.cell.TableSource;
import io.graphflux.files.internal.table.ColumnBindings.Binding;
import io.graphflux.frame.ColumnType;
import io.graphflux.frame.ElementType;
import io.graphflux.graph.Relation;
import io.graphflux.graph.internal.Compressed;
import io.graphflux.graph.internal.CountingSort;
import io.graphflux.graph.internal.Names;
import io.graphflux.internal.Messages;
import io.graphflux.internal.Setting;
import io.graphflux.memory.internal.Rows;
import java.util.BitSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.stream.LongStream;

/**
 * The edges of the tables that were given for one relation. A column may deal them out to others.
 */
final class EdgeCollector {
  private static final int MOST_RELATIONS = 1 << 14;
  private static final Set<String> RELATION_HEADERS = Set.of("relation", "predicate", "rel");
  private static final Set<String> ROW_NUMBER_HEADERS = Set.of("column_1", "Unnamed: 0");
  private static final ColumnType ID = ColumnType.of(ElementType.INT32);

  private final Relation relation;
  private final NodeCollector sourceNodes;
  private final NodeCollector destinationNodes;
  private final ImportJob job;
  private final Spill sources;
  private final Spill destinations;
  private final ColumnSet columns = new ColumnSet();
  private final KeyDictionary relationNames = new KeyDictionary();

  /** Each edge's relation, as far as a second one has been seen. */
  private final Spill relationOfEdge;

  private long count;

  EdgeCollector(
      Relation relation, NodeCollector sourceNodes, NodeCollector destinationNodes, ImportJob job) {
    this.relation = relation;
    this.sourceNodes = sourceNodes;
    this.destinationNodes = destinationNodes;
    this.job = job;
    sources = new Spill(job.scratch());
    destinations = new Spill(job.scratch());
    relationOfEdge = new Spill(job.scratch());
  }

  void read(TableSpec spec, TableSource table) {
    ColumnBindings free = new ColumnBindings(spec, table, job);
    int first = takeRowNumbers(spec, table, free);
    boolean triples =
        spec.source == null
            && spec.destination == null
            && table.names().size() > first + 2
            && RELATION_HEADERS.contains(table.names().get(first + 1).toLowerCase(Locale.ROOT));
    String relationColumn =
        spec.relationColumn == null && triples ? Integer.toString(first + 2) : spec.relationColumn;
    int named = relationColumn == null ? -1 : free.take(Setting.RELATION_COLUMN, relationColumn);
    if (spec.destination != null) {
      free.take(Setting.DESTINATION, spec.destination);
    }
    int source = free.takeOrNext(Setting.SOURCE, spec.source);
    int destination = free.takeOrNext(Setting.DESTINATION, spec.destination);
    checkEndsByName(
        table, spec.source == null ? source : -1, spec.destination == null ? destination : -1);
    if (!table.names().get(source).equals("column_1")
        && !(EndNames.isSource(table.names().get(source))
            && EndNames.isDestination(table.names().get(destination)))) {
      job.notice(
          table.path()
              + ": edges lead from "
              + Messages.quote(table.names().get(source))
              + " to "
              + Messages.quote(table.names().get(destination))
              + ".");
    }
    read(table, source, destination, named, free.bindTheRest(), false);
  }

  /**
   * Takes the nameless first column in which pandas and R number the rows, and gives 1 if there is
   * one.
   */
  private int takeRowNumbers(TableSpec spec, TableSource table, ColumnBindings free) {
    if (spec.source != null || !startsWithRowNumbers(table, 2)) {
      return 0;
    }
    free.take(Setting.SKIP, "1");
    job.notice(
        table.path()
            + ": skipped the first column, which has no name. If it holds the sources, pass "
            + Setting.SOURCE.to("1")
            + ".");
    return 1;
  }

  static boolean startsWithRowNumbers(TableSource table, int keyColumns) {
    List<String> names = table.names();
    return names.size() > keyColumns
        && !table.isSpacer(0)
        && ROW_NUMBER_HEADERS.contains(names.get(0))
        && !names.get(1).equals("column_2");
  }

  /**
   * Position decides for an end that is not -1, but not in silence against what the header says.
   */
  private static void checkEndsByName(TableSource table, int source, int destination) {
    List<String> names = table.names();
    if (EndNames.contradict(names, source, destination)) {
      throw new GraphFluxException(
          table.path()
              + " does not start with its source and destination. Name them, as in "
              + Setting.SOURCE.to(
                  Messages.quote(
                      names.stream().filter(EndNames::isSource).findFirst().orElseThrow()))
              + " "
              + Setting.DESTINATION.to(
                  Messages.quote(
                      names.stream().filter(EndNames::isDestination).findFirst().orElseThrow()))
              + ".");
    }
  }

  /** Reads a node table again, for the edges that one of its columns makes. */
  void readForeignKey(TableSpec spec, TableSource table, String column) {
    read(
        table,
        new ColumnBindings(spec, table, job).takeOrNext(Setting.KEY, spec.key),
        ColumnChoice.one(table, Setting.FOREIGN_KEY, column),
        -1,
        List.of(),
        true);
  }

  private void read(
      TableSource table,
      int source,
      int destination,
      int named,
      List<Binding> given,
      boolean foreignKey) {
    Set<String> known = Set.copyOf(columns.readers().keySet());
    List<Binding> bindings = columns.join(table.path(), given);
    bindings.stream()
        .filter(binding -> !known.contains(binding.name()))
        .forEach(
            binding -> LongStream.range(0, count).forEach(edge -> binding.reader().addMissing()));
    List<ColumnReader> lacking =
        columns.readers().values().stream()
            .filter(reader -> bindings.stream().noneMatch(binding -> binding.reader() == reader))
            .toList();
    int ownName = named < 0 ? relationNames.add(new Cell().view(relation.name())) : -1;
    PendingEdges pending =
        new PendingEdges(
            List.of(sourceNodes.keys(), destinationNodes.keys()), List.of(sources, destinations));
    // Where no key can be refused, no row has to wait for its lookups.
    boolean mayWait = !foreignKey && sourceNodes.takesNewKeys() && destinationNodes.takesNewKeys();
    BitSet rowsSeen = new BitSet();
    long dropped = 0;
    for (TableScan rows = new TableScan(table, job); rows.next(); ) {
      if (mayWait) {
        pending.add(NodeCollector.keyAt(table, source));
        pending.add(NodeCollector.keyAt(table, destination));
      } else if (foreignKey
          && (isRepeat(rowsSeen, sourceNodes.nodeOf(table, source))
              || table.cell(destination).isEmpty())) {
        continue;
      } else if (!addEnds(
          sourceNodes.nodeOf(table, source), destinationNodes.nodeOf(table, destination))) {
        dropped++;
        continue;
      }
      endEdge(named < 0 ? ownName : relationAt(table, named));
      readColumns(table, bindings, lacking);
    }
    pending.flush();
    if (dropped > 0) {
      job.notice(
          table.path()
              + ": dropped "
              + Messages.count(dropped)
              + " edges with a node that is in no node table.");
    }
    if (sourceNodes.takesNewKeys()) {
      sourceNodes.keysComeFrom(table, source, null);
    }
    if (destinationNodes.takesNewKeys()) {
      destinationNodes.keysComeFrom(table, destination, null);
    }
  }

  /** A node's later rows were dropped as duplicates, and so are their foreign keys. */
  private static boolean isRepeat(BitSet seen, int node) {
    boolean repeat = seen.get(node);
    seen.set(node);
    return repeat;
  }

  private static void readColumns(
      TableSource table, List<Binding> bindings, List<ColumnReader> lacking) {
    for (int i = 0; i < bindings.size(); i++) {
      bindings.get(i).reader().read(table, bindings.get(i).columns());
    }
    for (int i = 0; i < lacking.size(); i++) {
      lacking.get(i).addMissing();
    }
  }

  private boolean addEnds(int source, int destination) {
    boolean known = source >= 0 && destination >= 0;
    if (known) {
      sources.addInt(source);
      destinations.addInt(destination);
    }
    return known;
  }

  private void endEdge(int relationNumber) {
    if (relationNames.size() > 1) {
      padRelations();
      relationOfEdge.addInt(relationNumber);
    }
    count++;
  }

  /** Edges from before the second relation was seen are of the first. */
  private void padRelations() {
    while (relationOfEdge.byteSize() < count * Integer.BYTES) {
      relationOfEdge.addInt(0);
    }
  }

  private int relationAt(TableSource table, int column) {
    int known = relationNames.size();
    int number = relationNames.add(table.cell(column));
    try {
      if (number == known) {
        Names.check("relation", relationNames.text(number));
      }
    } catch (IllegalArgumentException e) {
      throw table.error(column, Messages.clause(e));
    }
    if (number >= MOST_RELATIONS) {
      throw table.error(
          column,
          "it names more than "
              + Messages.count(MOST_RELATIONS)
              + " relations. Check "
              + Setting.RELATION_COLUMN);
    }
    return number;
  }

  /** The edges by relation, each in the order of its rows. */
  Map<Relation, EdgeTable> finish() {
    Scratch scratch = job.scratch();
    EdgeTable all =
        new EdgeTable(
            scratch.column(ID, sources.finish(Integer.BYTES)),
            scratch.column(ID, destinations.finish(Integer.BYTES)),
            columns.finish(job));
    if (relationNames.size() <= 1) {
      return Map.of(relationNames.size() == 0 ? relation : relationNumbered(0), all);
    }
    padRelations();
    Rows numbers = relationOfEdge.finish(Integer.BYTES);
    Compressed grouped = CountingSort.compress(numbers, numbers, relationNames.size(), scratch);
    Map<Relation, EdgeTable> edges = new LinkedHashMap<>();
    for (int number = 0; number < relationNames.size(); number++) {
      long first = grouped.offsets().integer(number);
      edges.put(
          relationNumbered(number),
          all.take(
              scratch,
              grouped.offsets().integer(number + 1L) - first,
              edge -> grouped.edgeId(first + edge)));
    }
    return edges;
  }

  private Relation relationNumbered(int number) {
    return new Relation(relation.source(), relationNames.text(number), relation.destination());
  }
}
