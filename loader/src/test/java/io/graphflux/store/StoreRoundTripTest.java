package io.graphflux.store;

import static org.assertj.core.api.Assertions.assertThat;

import io.graphflux.ArrowValues;
import io.graphflux.Fixtures;
import io.graphflux.frame.Column;
import io.graphflux.frame.ElementType;
import io.graphflux.graph.Graph;
import io.graphflux.graph.Relation;
import io.graphflux.graph.internal.Compressed;
import io.graphflux.graph.internal.RandomGraphs;
import io.graphflux.memory.internal.Lifetime;
import io.graphflux.memory.internal.Region;
import io.graphflux.memory.internal.Rows;
import io.graphflux.memory.internal.Space;
import io.graphflux.memory.internal.Texts;
import io.graphflux.memory.internal.Values;
import io.graphflux.sample.Plan;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.LongStream;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.memory.RootAllocator;
import org.apache.arrow.vector.ipc.ArrowFileReader;
import org.apache.arrow.vector.ipc.ArrowReader;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.MethodSource;

class StoreRoundTripTest {
  @TempDir Path store;

  static LongStream seeds() {
    return LongStream.range(0, 20);
  }

  @ParameterizedTest
  @MethodSource("seeds")
  void aRandomGraphComesBackWithItsVersionAndBatches(long seed) {
    Graph graph = RandomGraphs.typed(seed);
    Plan plan = Fixtures.withAllColumns(Plan.nodes().fanout(4, -1).batchSize(16), graph);
    Store.save(graph, store);

    for (Preload preload : Preload.values()) {
      try (Graph opened = Store.open(store, preload)) {
        assertThat(opened.info().toJson()).isEqualTo(graph.info().toJson());
        assertThat(Fixtures.digests(opened, plan)).isEqualTo(Fixtures.digests(graph, plan));
        assertThat(opened.nodeId("t0", "k0")).hasValue(0);
      }
    }
  }

  @ParameterizedTest
  @EnumSource(Preload.class)
  void columnsLargeEnoughForHugePagesKeepTheirValuesAsTheyMove(Preload preload) {
    Graph graph = Fixtures.skewed(3000, 9000, 400, 1);
    Plan plan = Plan.nodes().fanout(5, 5).batchSize(2800);
    Store.save(graph, store);
    try (Graph opened = Store.open(store, preload)) {
      assertThat(Fixtures.digests(opened, plan)).isEqualTo(Fixtures.digests(graph, plan));
    }
  }

  @Test
  void oddNamesAndEmptyPartsSurvive() {
    Relation relation = new Relation("../é", "a:b/c", "none");
    Graph graph =
        Graph.builder()
            .nodeColumn("../é", "x y", Column.of(new int[] {1}).withClasses(List.of("\"", "図")))
            .nodeColumn("../é", "x_y", Column.of(new int[] {2}))
            .nodeColumn("none", "key", Column.of(List.of()))
            .split("none", "train")
            .edges(relation, new int[0], new int[0])
            .build();
    Store.save(graph, store.resolve("a/b"));

    try (Graph opened = Store.open(store.resolve("a/b"))) {
      assertThat(opened.info().toJson()).isEqualTo(graph.info().toJson());
      assertThat(opened.nodes("../é").column("x y").getLong(0)).isEqualTo(1);
      assertThat(opened.nodes("../é").column("x_y").getLong(0)).isEqualTo(2);
      assertThat(opened.nodeId("none", "")).isEmpty();
    }
  }

  @Test
  void arrowsReaderReadsEveryFile() throws IOException {
    Graph graph = Fixtures.everyType();
    Store.save(graph, store);
    Map<String, Column> expected = new HashMap<>();
    graph.nodes().columns().forEach((name, column) -> expected.put("nodes.node." + name, column));
    graph
        .edges()
        .columns()
        .forEach((name, column) -> expected.put("edges.node_edge_node." + name, column));
    Compressed csc = graph.edgeSet(Relation.DEFAULT).adjacency().csc();
    expected.put("nodes.node.split.train", graph.split("train"));
    expected.put("nodes.node.key_index", integers(graph.nodeSet("node").keys().slots()));
    expected.put("edges.node_edge_node.csc.offsets", integers(csc.offsets().rows()));
    expected.put("edges.node_edge_node.csc.neighbors", integers(csc.neighbors()));
    expected.put("edges.node_edge_node.csc.edge_ids", integers(csc.edgeIds()));

    assertThat(StoreFiles.in(store))
        .filteredOn(file -> file.toString().endsWith(".arrow"))
        .hasSize(expected.size());
    for (Map.Entry<String, Column> column : expected.entrySet()) {
      assertArrowReads(column.getKey(), column.getValue());
    }
  }

  @ParameterizedTest
  @CsvSource({"0,5", "2,16", "2,17", "3,21"})
  void columnsInSeveralChunksAreTheSameColumns(int shift, int nodes) throws IOException {
    Column numbers = Fixtures.randomColumn(ElementType.INT16, nodes, 3);
    Column texts = Fixtures.randomColumn(ElementType.TEXT, nodes);
    Graph whole =
        Fixtures.ring(nodes).toBuilder().nodeColumn("x", numbers).nodeColumn("t", texts).build();
    Store.save(
        whole.toBuilder()
            .nodeColumn("x", inChunks(numbers, shift))
            .nodeColumn("t", inChunks(texts, shift))
            .build(),
        store);
    Plan plan = Plan.nodes().columns("x", "t").batchSize(4);

    assertArrowReads("nodes.node.x", numbers);
    assertArrowReads("nodes.node.t", texts);
    for (Preload preload : Preload.values()) {
      try (Graph opened = Store.open(store, preload)) {
        assertThat(opened.info().version()).isEqualTo(whole.info().version());
        assertThat(Fixtures.digests(opened, plan)).isEqualTo(Fixtures.digests(whole, plan));
        assertThat(opened.nodes().column("x").values().chunkCount()).isGreaterThan(1);
        assertThat(opened.nodes().column("x").copy().toIntArray()).isEqualTo(numbers.toIntArray());
        assertThat(Fixtures.hexRows(opened.nodes().column("t").copy()))
            .isEqualTo(Fixtures.hexRows(texts));
      }
    }
  }

  private void assertArrowReads(String label, Column column) throws IOException {
    List<Object> values = new ArrayList<>();
    try (BufferAllocator allocator = new RootAllocator();
        ArrowReader reader =
            new ArrowFileReader(
                FileChannel.open(StoreFiles.named(store, label + ".")), allocator)) {
      while (reader.loadNextBatch()) {
        values.addAll(
            ArrowValues.of(reader.getVectorSchemaRoot().getVector(0), column.type().element()));
      }
    }
    assertThat(values).as(label).isEqualTo(ArrowValues.of(column));
  }

  private static Column integers(Rows rows) {
    return Column.of(LongStream.range(0, rows.count()).map(rows::integer).toArray());
  }

  private static Column inChunks(Column column, int shift) {
    List<Region> offsets = new ArrayList<>();
    List<Region> bytes = new ArrayList<>();
    int width = column.type().rowBytes();
    for (int chunk = 0; chunk < Values.chunksFor(column.length(), shift); chunk++) {
      long first = (long) chunk << shift;
      long rows = Values.rowsIn(chunk, column.length(), shift);
      if (column.values() instanceof Texts texts) {
        List<Region> buffers =
            Texts.build(Space.COLLECTED, rows, row -> texts.row(first + row).toByteArray())
                .buffers(0);
        offsets.add(buffers.get(0));
        bytes.add(buffers.get(1));
      } else {
        bytes.add(column.rows().chunk(0).slice(first * width, rows * width));
      }
    }
    Values values =
        offsets.isEmpty()
            ? Rows.mapped(bytes, column.length(), width, shift, null)
            : new Texts(offsets, bytes, column.length(), shift, null);
    return new Column(column.type(), values, Lifetime.COLLECTED, null);
  }
}
