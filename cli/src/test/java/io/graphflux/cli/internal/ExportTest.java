package io.graphflux.cli.internal;

import static org.assertj.core.api.Assertions.assertThat;

import io.graphflux.graph.internal.RandomGraphs;
import io.graphflux.store.Store;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ExportTest {
  @TempDir Path folder;
  private Path store;

  @BeforeEach
  void saveGraph() {
    store = folder.resolve("store");
    Store.save(RandomGraphs.communities(60, 4, 3, 2, 1), store);
  }

  @ParameterizedTest
  @ValueSource(strings = {"dgl", "dgl --formats csr,csc --int32-ids", "parquet", "csv", "npy"})
  void whatWasExportedIsRecognisedAndImportsAsTheSameGraph(String format) {
    Path target = folder.resolve("out/graph");
    assertThat(Call.output("export", store, target, "--to", format))
        .startsWith("Wrote 60 nodes, 240 edges");
    Call.output("import", target, folder.resolve("again"));
    assertThat(Call.json("info --verify --json", folder.resolve("again")).get("version").text())
        .isEqualTo(Store.verify(store).version());
    assertThat(folder.resolve("out").toFile().list()).containsExactly("graph");
  }

  @Test
  void anExportReplacesNothing() throws IOException {
    Path file = Files.writeString(folder.resolve("mine"), "kept");
    for (Path target : List.of(file, store)) {
      assertThat(Call.of("export", store, target, "--to dgl").err())
          .hasLineCount(1)
          .contains("is already there");
    }
    assertThat(file).hasContent("kept");
    assertThat(Store.verify(store).nodeCount()).isEqualTo(60);
  }
}
