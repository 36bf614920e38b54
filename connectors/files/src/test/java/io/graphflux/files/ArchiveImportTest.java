package io.graphflux.files;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.graphflux.GraphFluxException;
import io.graphflux.graph.Graph;
import io.graphflux.graph.Relation;
import io.graphflux.sample.Plan;
import io.graphflux.store.Store;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.zip.ZipEntry;
import java.util.zip.ZipOutputStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ArchiveImportTest {
  @TempDir Path folder;

  /** Entries are {@code NAME<LINE|LINE}, between semicolons. */
  private Path zip(String name, String entries) throws IOException {
    Path archive = Files.createDirectories(folder.resolve("d")).resolve(name);
    try (ZipOutputStream zip = new ZipOutputStream(Files.newOutputStream(archive))) {
      for (String entry : entries.split("; ", -1)) {
        String[] parts = entry.split("<", 2);
        zip.putNextEntry(new ZipEntry(parts[0]));
        zip.write(parts[1].replace('|', '\n').getBytes(ISO_8859_1));
      }
    }
    return archive;
  }

  private void assertRefused(Path source, String message) {
    assertThatThrownBy(() -> GraphImport.of(source).notices(line -> {}).into(folder.resolve("s")))
        .isInstanceOf(GraphFluxException.class)
        .hasMessageContainingAll(source.toString(), message)
        .hasMessageNotContaining("partial");
    assertThat(folder.toFile().list()).containsExactly("d");
  }

  @Test
  void anArchiveGivesTheGraphOfItsFileAndLeavesOnlyTheStore() {
    Path archive = Dataset.PUBLISHED.resolve("info-zip.zip");
    List<String> said = new ArrayList<>();
    assertThat(
            GraphImport.of(archive)
                .notices(said::add)
                .progress((step, share) -> said.add(step))
                .into(folder.resolve("zipped"))
                .version())
        .isEqualTo(
            GraphImport.of(Dataset.PUBLISHED.resolve("networkx.gml"))
                .notices(line -> {})
                .into(folder.resolve("plain"))
                .version());
    assertThat(said)
        .contains(
            archive + "/cities: these are left out: about.txt.",
            archive + "/cities/networkx.gml is a GML file.")
        .noneMatch(line -> line.contains("partial"));
    assertThat(folder.toFile().list()).containsExactlyInAnyOrder("zipped", "plain");
  }

  @ParameterizedTest
  @CsvSource(
      delimiterString = " => ",
      textBlock =
          """
          e.zip => e.csv<src,dst|a,b => 0>1
          download => ./x/e.csv<src,dst|a,b; x/README.md<about; x/.DS_Store<x; __MACOSX/x/._e.csv<x => 0>1
          e.zip => x\\<; x\\v.csv<~id|b|a; x\\e.csv<~from,~to|a,b => 1>0
          e.zip => graph.json<{"nodes":[],"links":[{"source":1,"target":2}]} => 0>1 1>0
          ogbl_ddi.zip => raw/num-node-list.csv<2; raw/num-edge-list.csv<1; raw/edge.csv<1,0 => 1>0 0>1
          e.zip => arxiv/raw/num-node-list.csv<2; arxiv/raw/num-edge-list.csv<1; arxiv/raw/edge.csv<1,0 => 1>0
          """)
  void theOneDatasetOrTableIsFound(String name, String entries, String edges) throws IOException {
    zip(name, entries);
    assertThat(new Dataset(folder.resolve("d")).read(name, files -> files))
        .containsEntry("node:edge:node", edges);
  }

  @ParameterizedTest
  @CsvSource(
      delimiterString = " => ",
      textBlock =
          """
          x/e.csv<src,dst|a,b|c, => e.zip/x/e.csv, line 3
          a.csv<1,2; b.csv<1,2 => It has: a.csv, b.csv
          a.gml<graph [; b.gml<graph [ => It has: a.gml, b.gml
          e.csv<1,2; ../../out.csv<1,2 => "../../out.csv" is not a path inside it
          x\\..\\..\\out.csv<1,2 => is not a path inside it
          C:/out.csv<1,2 => is not a path inside it
          e.csv<1,2; ./e.csv<3,4 => is used twice
          a/a/a/a/a/a/a/a/a/a/a/a/a/a/a/a/e.csv<1,2 => more than 16 deep
          inner.zip<PK\3\4rest => an archive inside an archive
          graph.yaml<edges: [{file: ../../d/e.csv}] => is not inside
          x/g.pkl<text => e.zip/x/g.pkl is a Python pickle
          xl/workbook.xml<x; xl/worksheets/sheet1.xml<x => pandas.read_excel
          g/data.pkl<x; g/version<3 => graphflux.write_store(torch.load
          """)
  void aRefusalNamesTheArchiveAndLeavesNothing(String entries, String message) throws IOException {
    assertRefused(zip("e.zip", entries), message);
  }

  @Test
  void anAbsolutePathOrTooManyEntriesAreRefused() throws IOException {
    assertRefused(zip("e.zip", folder.resolve("out.csv") + "<1,2"), "is not a path inside it");
    assertRefused(
        zip(
            "e.zip",
            IntStream.rangeClosed(0, 10_000)
                .mapToObj(entry -> entry + "<")
                .collect(Collectors.joining("; "))),
        "more than 10,000 entries");
  }

  /** In an entry of the central directory the checksum is at 16, and the unpacked size at 24. */
  @ParameterizedTest
  @CsvSource({
    "24, 2000000000, it unpacks to more than 1.0 GiB",
    "24, 4, its declared size and checksum",
    "24, 400, its declared size and checksum",
    "16, 1, its declared size and checksum",
    "0, 0, Cannot unpack"
  })
  void declaredSizesAreBoundedAndChecked(int at, int value, String message) throws IOException {
    Path archive = zip("e.zip", "e.csv<1,2|3,4|5,6");
    byte[] bytes = Files.readAllBytes(archive);
    int entry = new String(bytes, ISO_8859_1).indexOf("PK\1\2");
    ByteBuffer.wrap(bytes).order(ByteOrder.LITTLE_ENDIAN).putInt(entry + at, value);
    assertRefused(Files.write(archive, bytes), message);
  }

  @ParameterizedTest
  @CsvSource({
    "g.pt, 80028a0a6cfc9c46f9206aa850192e, graphflux.write_store(torch.load",
    "ind.cora.x, 800263, pandas.read_pickle",
    "g.gpickle, 63636f7079, pandas.read_pickle",
    "g.bin, 4d41544c414220352e30204d41542d66696c652c, scipy.io.loadmat",
    "g.mat, 0000000022000000, scipy.io.loadmat"
  })
  void aFileOfAnotherProgramIsNamedWithItsConversion(String name, String hex, String step)
      throws IOException {
    Path file = Files.createDirectories(folder.resolve("d")).resolve(name);
    assertRefused(Files.write(file, HexFormat.of().parseHex(hex)), step);
  }

  @Test
  void textIsATableWhateverItsEnding() {
    for (String name : List.of("e.pt", "e.mat", "e.zip", "e.json")) {
      assertThat(new Dataset(folder.resolve("d")).with(name, "PK,b|b,c").read(name, files -> files))
          .containsEntry("node:edge:node", "0>1 1>2");
    }
  }

  @Test
  void nodesEdgesSeedsAndKeysMayEachBeZipped() throws IOException {
    Path nodes = zip("n.zip", "x/n.csv<id|b|a");
    Path edges = zip("e.zip", "e.csv<src,dst|a,b");
    GraphImport.of(Table.nodes(nodes), Table.edges(edges)).into(folder.resolve("d/s"));
    try (Graph graph = Store.open(folder.resolve("d/s"))) {
      assertThat(graph.sources(Relation.DEFAULT).toLongArray()).containsExactly(1);
      assertThat(KeyFile.of(nodes).nodes(graph, "node")).containsExactly(0, 1);
      assertThatThrownBy(() -> KeyFile.of(zip("k.zip", "k.csv<id|c")).nodes(graph, "node"))
          .hasMessageContaining("k.zip/k.csv, line 2");
    }
    assertThat(GraphImport.of(nodes).seedsFor(Plan.nodes("all")).column("key").getText(1))
        .isEqualTo("a");
    assertThat(folder.resolve("d").toFile().list()).hasSize(4);
    assertThat(folder.toFile().list()).containsExactly("d");
  }
}
