package io.graphflux.store;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.graphflux.Fixtures;
import io.graphflux.batch.Batch;
import io.graphflux.frame.Column;
import io.graphflux.frame.ColumnType;
import io.graphflux.frame.ElementType;
import io.graphflux.frame.Frame;
import io.graphflux.graph.Graph;
import io.graphflux.graph.Relation;
import io.graphflux.graph.internal.Adjacency;
import io.graphflux.graph.internal.Compressed;
import io.graphflux.graph.internal.DenseOffsets;
import io.graphflux.graph.internal.EdgeSet;
import io.graphflux.graph.internal.NodeSet;
import io.graphflux.memory.internal.Arena;
import io.graphflux.memory.internal.Preloader;
import io.graphflux.memory.internal.Rows;
import io.graphflux.memory.internal.Space;
import io.graphflux.sample.Plan;
import io.graphflux.sample.Subgraph;
import io.graphflux.stream.Flow;
import io.graphflux.stream.Loader;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;
import java.util.UUID;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Sizes beyond 2^31, on sparse files that take no room. */
class LargeOffsetsTest {
  private static final long HUB_DEGREE = (1L << 31) + 5;
  private static final int NODES = 3_000_000;
  private static final ColumnType FEATURES = ColumnType.of(ElementType.FLOAT32, 256);

  @TempDir Path folder;
  private final Arena arena = new Arena();

  private Rows sparse(long count, int width, Map<Long, Integer> intsByPosition) throws IOException {
    try (FileChannel file =
        FileChannel.open(
            folder.resolve(UUID.randomUUID().toString()),
            StandardOpenOption.CREATE_NEW,
            StandardOpenOption.SPARSE,
            StandardOpenOption.READ,
            StandardOpenOption.WRITE)) {
      file.write(ByteBuffer.allocate(1), count * width - 1);
      for (Map.Entry<Long, Integer> value : intsByPosition.entrySet()) {
        file.write(
            ByteBuffer.allocate(4).order(ByteOrder.LITTLE_ENDIAN).putInt(0, value.getValue()),
            value.getKey());
      }
      return arena.mapRows(file, 0, count, width);
    }
  }

  /** Node 0 has 2^31 + 5 self-loops, and after those node 1 has edges from the last two nodes. */
  private Graph graph() throws IOException {
    long edges = HUB_DEGREE + 2;
    Rows offsets = Rows.allocate(Space.COLLECTED, NODES + 1, Long.BYTES);
    LongStream.rangeClosed(1, NODES)
        .forEach(node -> offsets.putInteger(node, node == 1 ? HUB_DEGREE : edges));
    Rows neighbors =
        sparse(edges, 4, Map.of(HUB_DEGREE * 4, NODES - 1, HUB_DEGREE * 4 + 4, NODES - 2));
    Column x =
        new Column(
            FEATURES,
            sparse(NODES, 1024, Map.of(NODES * 1024L - 4, Float.floatToIntBits(7))),
            arena.lifetime(),
            0L);
    Column weight =
        new Column(
            ColumnType.of(ElementType.INT32),
            sparse(edges, 4, Map.of(HUB_DEGREE * 4 + 4, 9)),
            arena.lifetime(),
            0L);
    Adjacency adjacency =
        new Adjacency(
            new Adjacency.Bounds(Relation.DEFAULT, NODES, NODES, edges),
            0,
            null,
            null,
            new Compressed(new DenseOffsets(offsets), neighbors, null));
    return new Graph(
        Map.of("node", new NodeSet(Frame.of(NODES, Map.of("x", x)), Map.of(), null)),
        Map.of(Relation.DEFAULT, new EdgeSet(Frame.of(edges, Map.of("w", weight)), adjacency)),
        null,
        arena.lifetime(),
        Preloader.NEVER);
  }

  @Test
  void aGraphWithTooManyNodesForADenseIndexGivesTheSameBatches() throws IOException {
    Graph small = Fixtures.skewed(300, 3000, 1, 2);
    Compressed edges = small.edgeSet(Relation.DEFAULT).adjacency().csc();
    int count = 100_000_000;
    Map<Long, Integer> offsets = new HashMap<>();
    LongStream.rangeClosed(0, 300)
        .forEach(node -> offsets.put(node * Long.BYTES, (int) edges.offsets().integer(node)));
    Adjacency adjacency =
        new Adjacency(
            new Adjacency.Bounds(Relation.DEFAULT, count, count, 3000),
            0,
            null,
            null,
            new Compressed(
                new DenseOffsets(sparse(count + 1L, Long.BYTES, offsets)),
                edges.neighbors(),
                edges.edgeIds()));
    try (Graph huge =
        new Graph(
            Map.of("node", new NodeSet(Frame.of(count, Map.of()), Map.of(), null)),
            Map.of(Relation.DEFAULT, new EdgeSet(Frame.of(3000, Map.of()), adjacency)),
            null,
            arena.lifetime(),
            Preloader.NEVER)) {
      for (Subgraph subgraph : Subgraph.values()) {
        Plan plan = Plan.nodeIds(5, 7, 5, 0, 299).fanout(4, 4).subgraph(subgraph).columns("e_id");
        try (Loader loader = Loader.of(huge, plan, Flow.defaults().threads(2))) {
          assertThat(Fixtures.digests(loader)).isEqualTo(Fixtures.digests(small, plan));
        }
      }
    }
  }

  @Test
  void edgesBeyondTwoToThe31AndRowsBeyondTwoGibAreRight() throws IOException {
    try (Graph graph = graph();
        Loader loader = Loader.of(graph, Plan.nodeIds(1).fanout(5));
        Batch batch = loader.epoch(0).blockFirst()) {
      assertThat(batch.nodes().column("n_id").toIntArray())
          .containsExactly(1, NODES - 1, NODES - 2);
      assertThat(batch.edges().column("e_id").toLongArray())
          .containsExactly(HUB_DEGREE, HUB_DEGREE + 1);
      assertThat(batch.edges().column("w").toIntArray()).containsExactly(0, 9);
      assertThat(batch.nodes().column("x").getDouble(1, 255)).isEqualTo(7);
    }
  }

  @Test
  void aDegreeBeyondTwoToThe31IsDrawnFromWholeAndRefusedWhole() throws IOException {
    try (Graph graph = graph();
        Loader some = Loader.of(graph, Plan.nodeIds(0).fanout(200));
        Batch batch = some.epoch(0).blockFirst();
        Loader all = Loader.of(graph, Plan.nodeIds(0).fanout(-1))) {
      long[] drawn = batch.edges().column("e_id").toLongArray();
      assertThat(drawn).hasSize(200).doesNotHaveDuplicates();
      assertThat(Arrays.stream(drawn).min().orElseThrow()).isBetween(0L, HUB_DEGREE / 10);
      assertThat(Arrays.stream(drawn).max().orElseThrow())
          .isBetween(HUB_DEGREE / 10 * 9, HUB_DEGREE - 1);
      assertThatThrownBy(() -> all.epoch(0).blockFirst()).hasMessageContaining("Lower fanout");
    }
  }
}
