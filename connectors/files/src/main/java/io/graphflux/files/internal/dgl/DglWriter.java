package io.graphflux.files.internal.dgl;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.graphflux.GraphFluxException;
import io.graphflux.files.internal.BinaryOutput;
import io.graphflux.frame.Column;
import io.graphflux.frame.ColumnType;
import io.graphflux.frame.ElementType;
import io.graphflux.graph.AdjacencyFormat;
import io.graphflux.graph.Graph;
import io.graphflux.graph.GraphList;
import io.graphflux.graph.Relation;
import io.graphflux.graph.internal.Adjacency;
import io.graphflux.graph.internal.Compressed;
import io.graphflux.graph.internal.EdgeList;
import io.graphflux.graph.internal.MemberView;
import io.graphflux.internal.Setting;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Collection;
import java.util.Comparator;
import java.util.EnumSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.IntFunction;
import java.util.function.LongUnaryOperator;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Writes a file that DGL's {@code load_graphs} opens. */
public final class DglWriter {
  /** DGL numbers types in Python's order of their names, which is that of their UTF-8. */
  private static final Comparator<String> BY_NAME =
      Comparator.comparing(name -> name.getBytes(UTF_8), Arrays::compareUnsigned);

  private static final Comparator<Relation> BY_TRIPLE =
      Comparator.comparing(Relation::source, BY_NAME)
          .thenComparing(Relation::name, BY_NAME)
          .thenComparing(Relation::destination, BY_NAME);

  private final BinaryOutput out;
  private final Set<AdjacencyFormat> formats;
  private final ElementType idType;

  private DglWriter(BinaryOutput out, Collection<AdjacencyFormat> formats, boolean int32Ids) {
    this.out = out;
    this.formats = formats.isEmpty() ? EnumSet.of(AdjacencyFormat.COO) : EnumSet.copyOf(formats);
    idType = int32Ids ? ElementType.INT32 : ElementType.INT64;
  }

  /**
   * Writes the edges in the given formats, or with none as COO. Whatever DGL cannot hold is
   * reported to {@code notices}. The caller pins the list's lifetime.
   */
  public static void write(
      GraphList graphs,
      Path file,
      Collection<AdjacencyFormat> formats,
      boolean int32Ids,
      Consumer<String> notices) {
    DglContents contents = new DglContents(graphs, notices);
    Graph union = contents.union();
    MemberView views = new MemberView(union, graphs.members());
    Map<String, Column> labels = contents.labels();
    if (int32Ids
        && union.edgeSets().values().stream()
            .anyMatch(set -> set.columns().length() > Integer.MAX_VALUE)) {
      throw new GraphFluxException(
          file
              + ": a relation has too many edges for int32 ids. Leave out "
              + Setting.INT32_IDS
              + ".");
    }
    if (IntStream.range(0, graphs.size())
        .anyMatch(
            g ->
                union.edgeSets().keySet().stream()
                    .noneMatch(relation -> graphs.members().has(relation, g)))) {
      notices.accept(
          "DGL needs a relation in every graph, so one that has none gets an empty one.");
    }
    BinaryOutput.write(
        file,
        out ->
            new DglWriter(out, formats, int32Ids)
                .file(labels, graphs.size(), g -> graphs.size() == 1 ? union : views.get(g)));
  }

  private void file(Map<String, Column> labels, int count, IntFunction<Graph> graphs) {
    out.putLong(DglLayout.FILE)
        .putLong(DglLayout.VERSION)
        .putLong(DglLayout.TYPED_KIND)
        .putLong(count);
    out.put(new byte[DglLayout.HEADER_BYTES - (int) out.position()]);
    out.putLong(out.position() + Long.BYTES + byteSize(labels));
    columns(labels);
    long[] starts = new long[count];
    for (int g = 0; g < count; g++) {
      starts[g] = out.position();
      graph(graphs.apply(g));
    }
    long indexBytes = Long.BYTES * (count + 1L);
    out.putLong(indexBytes).putLong(count);
    Arrays.stream(starts).forEach(out::putLong);
    out.putLong(indexBytes);
  }

  private void graph(Graph graph) {
    List<String> types = graph.nodeSets().keySet().stream().sorted(BY_NAME).toList();
    if (graph.edgeSets().isEmpty()) {
      Relation empty = new Relation(types.get(0), Relation.DEFAULT.name(), types.get(0));
      Graph edgeless =
          Graph.builder()
              .nodes(types.get(0), graph.nodeSet(types.get(0)).count())
              .edges(empty, new int[0], new int[0])
              .build();
      graph(Graph.viewOf(graph, graph.nodeSets(), edgeless.edgeSets()));
      return;
    }
    List<Relation> relations = graph.edgeSets().keySet().stream().sorted(BY_TRIPLE).toList();
    boolean homogeneous = types.size() == 1 && relations.equals(List.of(Relation.DEFAULT));
    out.putLong(DglLayout.GRAPH);
    schema(types, relations);
    list(relations, relation -> relation(graph, relation));
    list(types, type -> out.putLong(graph.nodeSet(type).count()));
    list(types, type -> columns(graph.nodes(type).columns()));
    list(relations, relation -> columns(graph.edges(relation).columns()));
    list(types, type -> text(homogeneous ? DglLayout.NODE_TYPE : type));
    list(relations, relation -> text(homogeneous ? DglLayout.EDGE_TYPE : relation.name()));
  }

  /** The relations are in the order of their source types. */
  private void schema(List<String> types, List<Relation> relations) {
    out.putLong(DglLayout.SCHEMA)
        .putLong(DglLayout.COMPRESSED)
        .putLong(types.size())
        .putLong(types.size());
    ids(
        ElementType.INT64,
        types.size() + 1L,
        type ->
            relations.stream().filter(relation -> types.indexOf(relation.source()) < type).count());
    ids(
        ElementType.INT64,
        relations.size(),
        r -> types.indexOf(relations.get((int) r).destination()));
    ids(ElementType.INT64, relations.size(), r -> r);
    out.putByte(0);
  }

  private void relation(Graph graph, Relation relation) {
    out.putLong(DglLayout.RELATION);
    out.putInt(formats.stream().mapToInt(DglLayout::bit).sum()).putInt(1);
    out.putInt(DglLayout.ALL_LAYOUTS).putInt(1);
    Adjacency adjacency = graph.edgeSet(relation).adjacency();
    int sources = graph.nodeSet(relation.source()).count();
    int destinations = graph.nodeSet(relation.destination()).count();
    for (AdjacencyFormat format : formats) {
      schema(
          Stream.of(relation.source(), relation.destination()).distinct().toList(),
          List.of(relation));
      switch (format) {
        case COO -> pairs(adjacency.coo(), sources, destinations);
        case CSR -> compressed(adjacency.csr(), sources, destinations);
        case CSC -> compressed(adjacency.csc(), destinations, sources);
      }
    }
  }

  private void pairs(EdgeList edges, int rows, int columns) {
    out.putLong(DglLayout.PAIRS).putLong(columns).putLong(rows);
    ids(idType, edges.count(), edges.sources()::integer);
    ids(idType, edges.count(), edges.destinations()::integer);
    ids(ElementType.INT64, 0, edge -> edge);
    out.putByte(0).putByte(0);
  }

  private void compressed(Compressed edges, int rows, int columns) {
    out.putLong(DglLayout.COMPRESSED).putLong(columns).putLong(rows);
    ids(idType, rows + 1L, edges.offsets()::integer);
    ids(idType, edges.neighbors().count(), edges.neighbors()::integer);
    ids(idType, edges.neighbors().count(), edges::edgeId);
    out.putByte(0);
  }

  private void ids(ElementType element, long count, LongUnaryOperator idAt) {
    arrayHeader(ColumnType.of(element), count);
    for (long i = 0; i < count; i++) {
      if (element == ElementType.INT32) {
        out.putInt((int) idAt.applyAsLong(i));
      } else {
        out.putLong(idAt.applyAsLong(i));
      }
    }
  }

  private void columns(Map<String, Column> columns) {
    list(
        columns.entrySet(),
        entry -> {
          text(entry.getKey());
          arrayHeader(entry.getValue().type(), entry.getValue().length());
          out.put(entry.getValue().rows());
        });
  }

  /** How much {@link #columns} writes. */
  private static long byteSize(Map<String, Column> columns) {
    // A name's length, and an array's header with its first axis.
    int fixedBytes = 7 * Long.BYTES;
    return Long.BYTES
        + columns.entrySet().stream()
            .mapToLong(
                entry ->
                    fixedBytes
                        + entry.getKey().getBytes(UTF_8).length
                        + (long) Long.BYTES * entry.getValue().type().shape().size()
                        + entry.getValue().rows().byteSize())
            .sum();
  }

  private void arrayHeader(ColumnType type, long rows) {
    int hostDevice = 1;
    out.putLong(DglLayout.ARRAY).putLong(0).putInt(hostDevice).putInt(0);
    out.putInt(type.shape().size() + 1).putInt(DglLayout.code(type.element())).putLong(rows);
    type.shape().forEach(out::putLong);
    out.putLong(rows * type.rowBytes());
  }

  private void text(String text) {
    byte[] bytes = text.getBytes(UTF_8);
    out.putLong(bytes.length).put(bytes);
  }

  private <T> void list(Collection<T> items, Consumer<T> item) {
    out.putLong(items.size());
    items.forEach(item);
  }
}
