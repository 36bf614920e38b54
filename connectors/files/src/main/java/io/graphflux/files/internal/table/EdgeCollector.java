package io.graphflux.files.internal.table;

import io.graphflux.files.internal.EdgeTable;
import io.graphflux.files.internal.ImportJob;
import io.graphflux.files.internal.Scratch;
import io.graphflux.files.internal.Spill;
import io.graphflux.files.internal.cell.Cell;
import io.graphflux.files.internal.cell.KeyNames;
import io.graphflux.files.internal.cell.TableSource;
import io.graphflux.files.internal.table.ColumnBindings.Binding;
import io.graphflux.frame.Column;
import io.graphflux.frame.ColumnType;
import io.graphflux.frame.ElementType;
import io.graphflux.graph.Relation;
import io.graphflux.graph.internal.Compressed;
import io.graphflux.graph.internal.CountingSort;
import io.graphflux.internal.Messages;
import io.graphflux.internal.Setting;
import io.graphflux.memory.internal.Rows;
import java.util.BitSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.BooleanSupplier;
import java.util.function.LongUnaryOperator;
import java.util.stream.LongStream;

/**
 * Collects the edges of the tables given for one relation. A relation column may assign them to
 * other relations.
 */
final class EdgeCollector {
  private static final int MOST_RELATIONS = 1 << 14;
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

  /** By split, its first row and the one after its last. */
  private final Map<String, long[]> splitRows = new LinkedHashMap<>();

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

  void read(TableSpec spec, TableSource table, EdgeLayout layout) {
    ColumnBindings free = new ColumnBindings(spec, table, job);
    layout.taken().forEach(free::take);
    String source = table.names().get(layout.source());
    String destination = table.names().get(layout.destination());
    if (!table.isNameless(layout.source())
        && !(layout.source() + layout.destination() == 1
            && KeyNames.isSource(source)
            && KeyNames.isDestination(destination))) {
      job.notice(
          String.format(
              "%s: edges lead from %s to %s.",
              table.path(), Messages.quote(source), Messages.quote(destination)));
    }
    long first = count;
    read(
        table, layout.source(), layout.destination(), layout.relation(), free.bindTheRest(), false);
    if (spec.edgeSplit != null) {
      splitRows.put(spec.edgeSplit, new long[] {first, count});
    }
  }

  /** Reads a node table again, for the edges that one of its columns makes. */
  void readForeignKey(TableSpec spec, TableSource table, String column) {
    int key = NodeCollector.keyColumn(spec, table, unheard -> {});
    read(table, key, ColumnChoice.one(table, Setting.FOREIGN_KEY, column), -1, List.of(), true);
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
    boolean mayWait = !foreignKey && sourceNodes.isUnlisted() && destinationNodes.isUnlisted();
    BitSet rowsSeen = new BitSet();
    long dropped = 0;
    for (BooleanSupplier next = table.scan(job); next.getAsBoolean(); ) {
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
        relationNumbered(number);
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
      return Map.of(
          relationNames.size() == 0 ? relation : relationNumbered(0),
          withSplits(all, edge -> edge));
    }
    padRelations();
    Rows numbers = relationOfEdge.finish(Integer.BYTES);
    Compressed grouped = CountingSort.compress(numbers, numbers, relationNames.size(), scratch);
    Map<Relation, EdgeTable> edges = new LinkedHashMap<>();
    for (int number = 0; number < relationNames.size(); number++) {
      long first = grouped.offsets().integer(number);
      LongUnaryOperator rowOf = edge -> grouped.edgeId(first + edge);
      EdgeTable own = all.take(scratch, grouped.offsets().integer(number + 1L) - first, rowOf);
      edges.put(relationNumbered(number), withSplits(own, rowOf));
    }
    return edges;
  }

  private EdgeTable withSplits(EdgeTable edges, LongUnaryOperator rowOf) {
    Map<String, Column> splits = new LinkedHashMap<>();
    splitRows.forEach(
        (name, rows) -> {
          Spill ids = new Spill(job.scratch());
          LongStream.range(0, edges.count())
              .filter(
                  edge -> rowOf.applyAsLong(edge) >= rows[0] && rowOf.applyAsLong(edge) < rows[1])
              .forEach(ids::addLong);
          splits.put(
              name, job.scratch().column(ColumnType.of(ElementType.INT64), ids.finish(Long.BYTES)));
        });
    return new EdgeTable(edges.sources(), edges.destinations(), edges.columns(), splits);
  }

  private Relation relationNumbered(int number) {
    return new Relation(relation.source(), relationNames.text(number), relation.destination());
  }
}
