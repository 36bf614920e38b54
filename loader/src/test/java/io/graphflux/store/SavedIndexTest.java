package io.graphflux.store;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import ai.djl.ndarray.NDManager;
import io.graphflux.Fixtures;
import io.graphflux.GraphFluxException;
import io.graphflux.TestDevice;
import io.graphflux.device.DeviceIndex;
import io.graphflux.frame.Column;
import io.graphflux.frame.ElementType;
import io.graphflux.graph.Graph;
import io.graphflux.graph.GraphBuilder;
import io.graphflux.graph.GraphList;
import io.graphflux.index.Index;
import io.graphflux.internal.DamagedException;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

@Tag("device")
class SavedIndexTest {
  private static final Index SORTED = Index.of(0, 1, 1, 4).withDimSize(6).markSorted();

  @TempDir Path folder;

  static Stream<Index> indices() {
    Index narrow = Index.of(3, 0).to(ElementType.INT32);
    return Stream.of(
        Index.of(),
        Index.of().markSorted().fillCache(),
        Index.of(5, Long.MAX_VALUE, 2),
        narrow.withDimSize(4),
        SORTED,
        SORTED.withoutDimSize(),
        SORTED.fillCache(),
        SORTED.to(ElementType.INT32).fillCache().dimResize(5),
        SORTED.narrow(1, 2),
        SORTED.cat(List.of(narrow, Index.of(), SORTED)),
        SORTED.cat(List.of(SORTED.narrow(0, 0))).fillCache());
  }

  @ParameterizedTest
  @MethodSource("indices")
  void anIndexComesBackWithItsMetadataItsPartsAndItsCache(Index index) {
    Store.save(index, folder);
    Index opened = Store.openIndex(folder);
    try (NDManager manager = TestDevice.newManager()) {
      assertThat(describe(opened)).isEqualTo(describe(index));
      assertThat(describe(DeviceIndex.of(opened, manager).toArrow())).isEqualTo(describe(index));
    }
    Store.verify(folder);
  }

  private static String describe(Index index) {
    return index
        + " "
        + index.toList()
        + index.parts()
        + (index.hasIndptr() ? Index.of(index.indptr()).toList() : "");
  }

  @Test
  void aWriteToTheFileFailsEveryOpenIndexSinceEachMapsIt() throws IOException {
    long mark = 0x1122334455667788L;
    Store.save(Index.of(7, mark, 9), folder);
    List<Index> views = List.of(Store.openIndex(folder), Store.openIndex(folder).narrow(0, 2));
    // Nothing but the views holds the mappings now.
    System.gc();
    Path file = StoreFiles.named(folder, "nodes.index.");
    ByteBuffer bytes = ByteBuffer.wrap(Files.readAllBytes(file)).order(ByteOrder.LITTLE_ENDIAN);
    int at =
        IntStream.range(0, bytes.capacity() - Long.BYTES)
            .filter(i -> bytes.getLong(i) == mark)
            .findFirst()
            .orElseThrow();
    try (FileChannel channel = FileChannel.open(file, StandardOpenOption.WRITE)) {
      channel.write(
          ByteBuffer.allocate(Long.BYTES).order(ByteOrder.LITTLE_ENDIAN).putLong(0, 8), at);
    }
    assertThat(views)
        .allSatisfy(
            view -> assertThatThrownBy(() -> view.get(1)).isInstanceOf(DamagedException.class));
    assertThatThrownBy(() -> Store.verify(folder)).isInstanceOf(GraphFluxException.class);
  }

  @ParameterizedTest
  @ValueSource(strings = {"nodes.index.", "nodes.indptr.", "nodes.parts.", "graph.json"})
  void aFileThatIsCutShortOrMissingIsNamed(String prefix) throws IOException {
    Store.save(SORTED.cat(List.of()).fillCache(), folder);
    Path file = StoreFiles.named(folder, prefix);
    Files.write(file, Arrays.copyOf(Files.readAllBytes(file), (int) Files.size(file) / 2));
    checkRefused(prefix);
    Files.delete(file);
    checkRefused(prefix);
  }

  @ParameterizedTest
  @ValueSource(strings = {"node", "index", "parts", "index,parts"})
  void aGraphsStoreIsNoIndexWhateverItsTypesAreCalled(String types) {
    GraphBuilder graph = Graph.builder();
    Stream.of(types.split(","))
        .forEach(type -> graph.nodeColumn(type, "x", Column.of(new float[3])));
    Store.save(graph.build(), folder);
    checkRefused("Store.open");
  }

  private void checkRefused(String cause) {
    assertThatThrownBy(() -> Store.openIndex(folder))
        .isInstanceOf(GraphFluxException.class)
        .hasMessageContaining(cause)
        .hasMessageNotContaining("\n");
  }

  @Test
  void aFalseClaimIsNeverSaved() throws IOException {
    for (Index wrong :
        List.of(Index.of(1, 0).markSorted(), Index.of(3).withDimSize(3), Index.of(-1))) {
      assertThatThrownBy(() -> Store.save(wrong, folder))
          .isInstanceOf(IllegalArgumentException.class);
    }
    assertThat(StoreFiles.in(folder)).isEmpty();
  }

  static Stream<Arguments> places() {
    Graph ring = Fixtures.ring(4);
    GraphList list = GraphList.of(Collections.nCopies(4, ring));
    return Stream.of(
        place(
            column -> ring.toBuilder().nodeColumn("c", column).build(),
            stored -> stored.union().nodes().column("c")),
        place(
            column -> ring.toBuilder().edgeColumn("c", column).build(),
            stored -> stored.union().edges().column("c")),
        place(
            column -> list.withColumn("c", column).union(), stored -> stored.columns().column("c")),
        place(column -> list.withLabel("c", column).union(), stored -> stored.labels().get("c")));
  }

  private static Arguments place(Function<Column, Graph> put, Function<GraphList, Column> get) {
    return Arguments.of(put, get);
  }

  @ParameterizedTest
  @MethodSource("places")
  void aGraphKeepsItsIndicesAndOnlyThenNeedsFormatVersionTwo(
      Function<Column, Graph> put, Function<GraphList, Column> get) throws IOException {
    List<Index> indices =
        List.of(Index.of(SORTED.toArray()), SORTED, SORTED.withoutDimSize(), SORTED.flip());
    for (int nth = 0; nth < indices.size(); nth++) {
      Path store = folder.resolve("store" + nth);
      Store.save(put.apply(indices.get(nth).toColumn()), store);
      try (GraphList stored = Store.openList(store)) {
        assertThat(Index.of(get.apply(stored))).hasToString(indices.get(nth).toString());
      }
    }
  }
}
