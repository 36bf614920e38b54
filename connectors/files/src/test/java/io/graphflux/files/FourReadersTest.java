package io.graphflux.files;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.fail;

import io.graphflux.feed.Feeder;
import io.graphflux.frame.Column;
import io.graphflux.frame.Frame;
import io.graphflux.graph.Graph;
import io.graphflux.graph.Relation;
import io.graphflux.live.LiveGraph;
import io.graphflux.sample.Plan;
import io.graphflux.store.Store;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.List;
import java.util.function.LongFunction;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** One table in the forms in which people save it, read as edges, events, seeds and keys. */
class FourReadersTest {
  private static final String CLEAN =
      """
      source,target,weight,day
      ann,zoë,-0.5,2024-05-01
      zoë,cy,2000,2024-05-13
      cy,ann,12345.25,2024-12-03
      """;
  private static final List<String> ROWS =
      List.of("ann>zoë -0.5 2024-05-01", "zoë>cy 2000.0 2024-05-13", "cy>ann 12345.25 2024-12-03");

  @TempDir Path folder;

  static Stream<String> forms() {
    String semicolons = CLEAN.replace(',', ';').replace('.', ',');
    return Stream.of(
        CLEAN,
        CLEAN.replace(',', '\t'),
        CLEAN.replace(',', '|'),
        CLEAN.replace(",", "::"),
        CLEAN.replace(',', ' '),
        CLEAN.replace(",", " \t "),
        CLEAN.replace(",", ", "),
        CLEAN.replace("\n", "\r\n"),
        CLEAN.replace('\n', '\r'),
        CLEAN.strip(),
        CLEAN.replaceAll("(?m)^(\\w+|zoë),", ",$1,,"),
        CLEAN.replaceAll("(?m)^(.*),(.*),(.*),(.*)$", "$4,$3,$2,$1"),
        "," + CLEAN.replaceAll("\n(?=.)", "\n0,"),
        "\ufeff" + CLEAN,
        CLEAN.replace("\n", "\n\n,,\n"),
        CLEAN.replace("\n", ",\n"),
        CLEAN.replaceAll("[^,\n]+", "\"$0\""),
        CLEAN.replaceAll("[^,\n]+", " \"$0\" "),
        CLEAN.replace("cy,ann", "cy, \"ann\""),
        "# Made by a \"script, today\n% rows: 3\n" + CLEAN.replace("cy,ann", "# the last\ncy,ann"),
        CLEAN.replace("cy,ann", "source,target,weight,day\ncy,ann"),
        "sep=;\n" + CLEAN.replace(',', ';'),
        "My friends\n\n" + CLEAN,
        "Who,,What,\n" + CLEAN,
        "```csv\n" + CLEAN + "```\n",
        CLEAN.replace("source,target", " FROM , To "),
        CLEAN.replace("source,target", "who,whom"),
        semicolons,
        semicolons.replace("2000", "2.000").replace("12345", "12.345"),
        semicolons.replace("2000", "2\u00a0000").replace("12345", "12\u202f345"),
        CLEAN.replace("2000", "\"2,000\"").replace("12345.25", "\"12,345.25\""),
        CLEAN.replace("-0.5", "(0.5)"),
        CLEAN.replace("-0.5", "0.5-"),
        CLEAN.replace("-0.5", "\u22120.5").replace("2000", "２０００"),
        CLEAN.replace("-0.5", "-$0.5").replace("2000", "$2000").replace("12345", "$12345"),
        CLEAN.replaceAll("2024-(..)-(..)", "$2/$1/2024"),
        CLEAN.replaceAll("2024-(..)-(..)", "$1/$2/2024 12:00 AM"),
        CLEAN.replaceAll("2024-(..)-(..)", "$2.$1.2024"),
        CLEAN.replaceAll("2024-05-(..)", "$1 May 2024").replace("2024-12-03", "3 DEC 2024"));
  }

  @ParameterizedTest
  @MethodSource("forms")
  void everyReaderGivesTheSameRows(String form) throws IOException {
    Path file = Files.writeString(folder.resolve("table.txt"), form);
    GraphImport files = GraphImport.of(file).notices(unheard -> {});

    files.into(folder.resolve("imported"));
    try (Graph graph = Store.open(folder.resolve("imported"))) {
      assertThat(rowsOf(graph)).isEqualTo(ROWS);
      assertThat(KeyFile.of(file).notices(unheard -> {}).edges(graph, Relation.DEFAULT))
          .containsExactly(0, 1, 2);
    }

    files.events().createStore(folder.resolve("fed"));
    try (LiveGraph live = LiveGraph.open(folder.resolve("fed"))) {
      Feeder.of(live)
          .onReject(reject -> fail(reject.reason()))
          .record(files.events().events(live))
          .block();
      try (Graph graph = live.toGraph(live.latest())) {
        assertThat(rowsOf(graph)).isEqualTo(ROWS);
      }
    }

    Frame seeds = files.seedsFor(Plan.links(Relation.DEFAULT, "all"));
    assertThat(rowsOf(seeds, seeds.column("src")::getText, seeds.column("dst")::getText))
        .isEqualTo(ROWS);
  }

  @ParameterizedTest
  @ValueSource(strings = {"CY", "cy.", "ｃｙ"})
  void keysThatAreAlikeAreTwoNodesWithANotice(String other) throws IOException {
    List<String> notices = new ArrayList<>();
    Path file =
        Files.writeString(folder.resolve("table.csv"), CLEAN.replace("cy,ann", other + ",ann"));
    GraphImport files = GraphImport.of(file).notices(notices::add);
    assertThat(files.into(folder.resolve("store")).nodeTypes().get("node").count()).isEqualTo(4);
    try (LiveGraph live = LiveGraph.open(folder.resolve("store"))) {
      files.events().events(live).blockLast();
    }
    assertThat(notices)
        .filteredOn(line -> line.contains("\"cy\" and \"" + other + "\" differ only"))
        .hasSize(2);
  }

  private static List<String> rowsOf(Graph graph) {
    Column keys = graph.nodes().column("key");
    return rowsOf(
        graph.edges(),
        edge -> keys.getText(graph.sources(Relation.DEFAULT).getLong(edge)),
        edge -> keys.getText(graph.destinations(Relation.DEFAULT).getLong(edge)));
  }

  private static List<String> rowsOf(
      Frame frame, LongFunction<String> source, LongFunction<String> destination) {
    assertThat(frame.columns().keySet()).isSubsetOf("src", "dst", "weight", "day");
    return LongStream.range(0, frame.length())
        .mapToObj(
            row ->
                source.apply(row)
                    + ">"
                    + destination.apply(row)
                    + " "
                    + frame.column("weight").getDouble(row)
                    + " "
                    + LocalDate.ofEpochDay(frame.column("day").getLong(row) / 86_400))
        .toList();
  }
}
