package io.graphflux.store;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.graphflux.GraphFluxException;
import io.graphflux.batch.Batch;
import io.graphflux.frame.Column;
import io.graphflux.graph.AdjacencyFormat;
import io.graphflux.graph.Graph;
import io.graphflux.graph.GraphList;
import io.graphflux.graph.internal.RandomGraphs;
import io.graphflux.memory.internal.IpcHeader;
import io.graphflux.memory.internal.Region;
import io.graphflux.sample.Plan;
import io.graphflux.stream.Flow;
import io.graphflux.stream.Loader;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.List;
import java.util.Random;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.memory.RootAllocator;
import org.apache.arrow.memory.util.MemoryUtil;
import org.apache.arrow.vector.ipc.ArrowFileReader;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

class VerifyTest {
  @TempDir Path folder;

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void aChangeToAnyValueOfAnyFileIsFound(boolean isOlder) throws IOException {
    Path store = folder.resolve("store");
    Store.save(
        GraphList.of(List.of(RandomGraphs.typed(11)))
            .withColumn("y", Column.of(new int[] {4}))
            .withLabel("l", Column.of(new float[] {1})),
        store,
        AdjacencyFormat.values());
    if (isOlder) {
      StoreFiles.makeOlder(store);
    }
    Random random = new Random(2);
    int changed = 0;
    for (Path path : StoreFiles.data(store)) {
      byte[] whole = Files.readAllBytes(path);
      int[] values = valueBytes(path, whole);
      for (int round = 0; round < 6 && values[1] > 0; round++, changed++) {
        byte[] damaged = whole.clone();
        damaged[values[0] + random.nextInt(values[1])] ^= (byte) (1 << random.nextInt(8));
        Files.write(path, damaged);
        assertThatThrownBy(() -> Store.verify(store))
            .as("%s", path)
            .isInstanceOf(GraphFluxException.class)
            .hasMessageContaining("damaged");
      }
      Files.write(path, whole);
    }
    assertThat(changed).isGreaterThan(30);
    assertThat(Store.verify(store).graphs().columns()).containsOnlyKeys("y");
  }

  @ParameterizedTest
  @EnumSource(names = {"COO", "CSR"})
  void damagedEdgesAreNotTurnedIntoAnotherFormat(AdjacencyFormat kept) throws IOException {
    Path store = folder.resolve("store");
    Store.save(
        Graph.builder().edges(new int[] {0, 1, 2}, new int[] {1, 2, 0}).build(), store, kept);
    StoreFiles.makeOlder(store);
    Path path =
        StoreFiles.data(store).stream()
            .filter(file -> file.toString().matches(".*(destinations|neighbors).*"))
            .findFirst()
            .orElseThrow();
    byte[] bytes = Files.readAllBytes(path);
    bytes[valueBytes(path, bytes)[0]] = 2;
    Files.write(path, bytes);
    try (Graph graph = Store.open(store)) {
      assertThatThrownBy(() -> Loader.of(graph, Plan.nodes()))
          .hasMessageContaining("The " + kept + " of node:edge:node is damaged");
    }
  }

  @ParameterizedTest
  @ValueSource(ints = {1, 4000})
  void aFileThatIsCutShortWhileOpenFailsTheVeryBatchThatReadsIt(int warmUpBatches)
      throws IOException {
    Path store = folder.resolve("store");
    Store.save(RandomGraphs.communities(4000, 4, 64, 2, 1), store);
    try (Graph graph = Store.open(store, Preload.NO);
        Loader loader =
            Loader.of(
                graph,
                Plan.nodes("all").fanout(2).batchSize(4),
                Flow.defaults().threads(1).window(1))) {
      assertThat(loader.epochs(0, 4).take(warmUpBatches).doOnNext(Batch::close).count().block())
          .isEqualTo(warmUpBatches);
      Path features = StoreFiles.named(store, "nodes.node.x.");
      try (FileChannel file = FileChannel.open(features, StandardOpenOption.WRITE)) {
        file.truncate(0);
      }
      for (int epoch = 0; epoch < 5; epoch++) {
        assertThatThrownBy(loader.map(epoch, Batch::number)::blockFirst)
            .hasMessageContaining("cut short");
      }
      if (warmUpBatches == 1) {
        assertThatThrownBy(loader::close)
            .as("after an early stop")
            .hasMessageContaining("cut short");
      }
    }
  }

  /** Where the last buffer of a file's record batch starts, and its length. */
  private static int[] valueBytes(Path path, byte[] bytes) throws IOException {
    try (BufferAllocator allocator = new RootAllocator();
        ArrowFileReader reader = new ArrowFileReader(Files.newByteChannel(path), allocator)) {
      var block = reader.getRecordBlocks().get(0);
      ByteBuffer direct = ByteBuffer.allocateDirect(bytes.length).put(bytes);
      Region message =
          Region.of(direct)
              .slice(block.getOffset(), block.getMetadataLength() + block.getBodyLength());
      IpcHeader header = IpcHeader.parse(message);
      Region values = header.buffer(message, header.bufferCount() - 1);
      return new int[] {
        (int)
            (MemoryUtil.getByteBufferAddress(values.buffer())
                - MemoryUtil.getByteBufferAddress(direct)),
        (int) values.size()
      };
    }
  }
}
