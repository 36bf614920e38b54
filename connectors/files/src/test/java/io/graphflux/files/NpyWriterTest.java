package io.graphflux.files;

import static org.assertj.core.api.Assertions.assertThat;

import io.graphflux.files.internal.Scratch;
import io.graphflux.files.internal.npy.NpyWriter;
import io.graphflux.frame.Column;
import io.graphflux.frame.ColumnType;
import io.graphflux.graph.Graph;
import io.graphflux.graph.GraphList;
import io.graphflux.graph.internal.RandomGraphs;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class NpyWriterTest {
  private final ArrayFiles files;

  NpyWriterTest(@TempDir Path folder) {
    files = new ArrayFiles(folder);
  }

  private Path checkRoundTrip(GraphList graphs) throws IOException {
    Path folder = files.newFolder();
    NpyWriter.write(graphs, folder, files.notices::add);
    try (GraphList read = files.load(folder)) {
      assertThat(read.union().info().version()).isEqualTo(graphs.union().info().version());
    }
    try (Scratch memory = new Scratch(folder, 0)) {
      Graph read = GraphImport.of(folder).into(memory);
      assertThat(read.info().version()).isEqualTo(graphs.union().info().version());
    }
    return folder;
  }

  @Test
  void randomTypedGraphsComeBackTheSame() throws IOException {
    for (int seed = 0; seed < 40; seed++) {
      checkRoundTrip(new GraphList(RandomGraphs.typed(seed)));
    }
  }

  @Test
  void listsOfUnlikeGraphsComeBackTheSame() throws IOException {
    for (int seed = 0; seed < 10; seed++) {
      checkRoundTrip(mixedList(seed));
    }
  }

  private static GraphList mixedList(int seed) {
    Graph typed = RandomGraphs.typed(seed);
    return GraphList.of(List.of(typed, RandomGraphs.communities(6, 2, 3, 2, seed), typed))
        .withColumn("y", Column.of(new long[] {1, 0, 1}).withClasses(List.of("no", "yes")))
        .withLabel("weights", Column.of(new float[] {1, 2, 3, 4}, 2))
        .withSplit("valid", 2, 0);
  }

  @Test
  void anyNameTextAndTimeComesBackEvenWithNoEdges() throws IOException {
    checkRoundTrip(
        new GraphList(
            Graph.builder()
                .nodeColumn("../図", "a__b_idx", Column.of(List.of("\uFEFF\uD83D\uDE00", "")))
                .nodeColumn(
                    "../図",
                    "A__B_idx",
                    Column.of(ColumnType.time(TimeUnit.MILLISECONDS), ByteBuffer.allocate(16)))
                .nodes("empty", 0)
                .build()));
  }

  @Test
  void aPlainGraphGetsPygsNames() throws IOException {
    Path folder =
        checkRoundTrip(
            new GraphList(
                RandomGraphs.communities(6, 2, 3, 2, 0).toBuilder().split("train", 3).build()));
    assertThat(folder.toFile().list())
        .containsExactlyInAnyOrder(
            "edge_index.npy", "x.npy", "y.npy", "train_idx.npy", "meta.json");
  }

  @Test
  void aDamagedDescriptionGivesAGraphOrOneLine() throws IOException {
    Path folder = checkRoundTrip(mixedList(1));
    assertThat(files.shareRefused(folder, folder.resolve("meta.json"), 0, 150)).isGreaterThan(0.5);
  }
}
