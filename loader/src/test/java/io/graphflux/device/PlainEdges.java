package io.graphflux.device;

import static org.assertj.core.api.Assertions.assertThat;

import ai.djl.ndarray.NDList;
import ai.djl.ndarray.types.DataType;
import ai.djl.ndarray.types.Shape;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;

/** One relation's edges as a list, and what {@link DeviceEdges} must say of them. */
final class PlainEdges {
  static final String FROM = " from";
  static final String TO = " to";

  record Edge(int from, int to) {}

  final PlainRows table;
  final boolean oneType;
  int sourceCount;
  int destinationCount;

  /** The edges that the norm's degrees count: those before any trim. */
  List<Edge> counted;

  PlainEdges(PlainRows table, int sourceCount, int destinationCount, boolean oneType) {
    this.table = table;
    this.sourceCount = sourceCount;
    this.destinationCount = destinationCount;
    this.oneType = oneType;
    counted = list();
  }

  List<Edge> list() {
    return IntStream.range(0, table.size())
        .mapToObj(row -> new Edge(table.get(row, FROM), table.get(row, TO)))
        .toList();
  }

  void flip() {
    List<Edge> before = list();
    table.note(FROM, row -> before.get(row).to());
    table.note(TO, row -> before.get(row).from());
    counted = counted.stream().map(edge -> new Edge(edge.to(), edge.from())).toList();
    int sources = sourceCount;
    sourceCount = destinationCount;
    destinationCount = sources;
  }

  void sortBy(String end) {
    table.rows.sort(Comparator.comparingLong(row -> row.get(end).get(0).longValue()));
  }

  void addLoops() {
    for (long node = 0; node < destinationCount; node++) {
      Map<String, List<Number>> loop =
          new HashMap<>(Map.of(FROM, List.of(node), TO, List.of(node)));
      table.forms.forEach(
          (name, form) ->
              loop.put(
                  name,
                  Collections.nCopies(
                      form.width(),
                      form.type().isFloating()
                          ? (Number) 1.0
                          : (Number) (name.equals("e_id") ? -1L : 1L))));
      table.rows.add(loop);
    }
    sourceCount = Math.max(sourceCount, destinationCount);
    counted = list();
  }

  double norm(Edge edge) {
    long product =
        count(counted, other -> (oneType ? other.to() : other.from()) == edge.from())
            * count(counted, other -> other.to() == edge.to());
    return product == 0 ? 0 : 1 / Math.sqrt(product);
  }

  private double loopedDegree(int node) {
    return 1 + count(counted, edge -> edge.to() == node && edge.from() != node);
  }

  static long count(List<Edge> edges, Predicate<Edge> test) {
    return edges.stream().filter(test).count();
  }

  void checkEnds(DeviceEdges edges, DataType ids) {
    assertThat(edges.sources().validate().toList()).as("sources").isEqualTo(table.longs(FROM));
    assertThat(edges.destinations().validate().toList())
        .as("destinations")
        .isEqualTo(table.longs(TO));
    assertThat(
            List.of(
                edges.edgeCount(),
                edges.sourceCount(),
                edges.destinationCount(),
                edges.isOneType()))
        .isEqualTo(
            List.of((long) table.size(), (long) sourceCount, (long) destinationCount, oneType));
    assertThat(
            List.of(
                edges.sources().values().getDataType(),
                edges.destinations().values().getDataType()))
        .containsOnly(ids);
  }

  void checkEveryMethod(DeviceEdges edges, DataType ids) {
    List<Edge> list = list();
    assertThat(edges.edgeIndex().getShape()).isEqualTo(new Shape(2, list.size()));
    assertThat(PlainRows.read(edges.edgeIndex()))
        .isEqualTo(Stream.of(FROM, TO).flatMap(end -> table.longs(end).stream()).toList());
    assertThat(PlainRows.read(edges.inDegrees()))
        .isEqualTo(
            IntStream.range(0, destinationCount)
                .mapToObj(node -> count(list, edge -> edge.to() == node))
                .toList());
    assertThat(PlainRows.read(edges.outDegrees()))
        .isEqualTo(
            IntStream.range(0, sourceCount)
                .mapToObj(node -> count(list, edge -> edge.from() == node))
                .toList());
    PlainRows.checkClose(edges.symmetricNorm(), list.stream().mapToDouble(this::norm));
    if (oneType) {
      NDList looped = edges.loopedNorm();
      PlainRows.checkClose(
          looped.get(0),
          list.stream()
              .mapToDouble(
                  edge ->
                      edge.from() == edge.to()
                          ? 0
                          : 1 / Math.sqrt(loopedDegree(edge.from()) * loopedDegree(edge.to()))));
      PlainRows.checkClose(
          looped.get(1),
          IntStream.range(0, destinationCount).mapToDouble(node -> 1 / loopedDegree(node)));
    }
    DeviceEdges.Compressed csc = edges.csc();
    DeviceEdges.Compressed csr = edges.csr();
    checkGrouped(csc, TO, FROM, destinationCount)
        .checkEnds(DeviceEdges.fromCsc(csc.indptr(), csc.indices(), oneType), ids);
    checkGrouped(csr, FROM, TO, sourceCount)
        .checkEnds(DeviceEdges.fromCsr(csr.indptr(), csr.indices(), oneType), ids);
    flip();
    checkEnds(edges.flip(), ids);
    flip();
  }

  /** Gives the edges in the order of the entries. */
  private PlainEdges checkGrouped(
      DeviceEdges.Compressed compressed, String by, String other, int nodes) {
    List<Long> keys = table.longs(by);
    List<Long> positions = LongStream.range(0, keys.size()).boxed().toList();
    assertThat(PlainRows.read(compressed.indptr()))
        .isEqualTo(
            LongStream.rangeClosed(0, nodes)
                .mapToObj(node -> keys.stream().filter(key -> key < node).count())
                .toList());
    assertThat(compressed.permutation().map(PlainRows::read).orElse(List.copyOf(positions)))
        .isEqualTo(
            positions.stream()
                .sorted(Comparator.comparing(position -> keys.get(position.intValue())))
                .toList());
    PlainEdges grouped =
        new PlainEdges(PlainRows.join(List.of(table)), sourceCount, destinationCount, oneType);
    grouped.sortBy(by);
    assertThat(compressed.indices().validate().toList()).isEqualTo(grouped.table.longs(other));
    return grouped;
  }
}
