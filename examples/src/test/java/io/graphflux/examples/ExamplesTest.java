package io.graphflux.examples;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.graphflux.files.GraphImport;
import io.graphflux.files.Table;
import io.graphflux.graph.Relation;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.PrintStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Random;
import java.util.function.Consumer;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Runs each example on its public dataset. */
@Tag("slow")
class ExamplesTest {
  private static final Path DATA =
      Path.of(System.getProperty("graphflux.checkout", ".."), "../shared/data");

  @TempDir Path folder;

  private static Path data(String name) {
    assumeTrue(Files.exists(DATA.resolve(name)), "The public datasets are not at " + DATA);
    return DATA.resolve(name);
  }

  private double[] run(Consumer<String[]> main, GraphImport source) {
    Path store = folder.resolve("store");
    source.into(store);
    return run(main, store.toString());
  }

  /** The decimal numbers that a program prints. */
  private static double[] run(Consumer<String[]> main, String... arguments) {
    PrintStream out = System.out;
    ByteArrayOutputStream printed = new ByteArrayOutputStream();
    System.setOut(new PrintStream(printed, true, UTF_8));
    try {
      main.accept(arguments);
    } finally {
      System.setOut(out);
    }
    out.print(printed.toString(UTF_8));
    return Pattern.compile("\\d\\.\\d+")
        .matcher(printed.toString(UTF_8))
        .results()
        .mapToDouble(number -> Double.parseDouble(number.group()))
        .toArray();
  }

  private static GraphImport cora() {
    return GraphImport.of(
            Table.nodes(data("cora/cora.content")).features("2..1434").label("1435"),
            Table.edges(data("cora/cora.cites")))
        .undirected(true);
  }

  @Test
  void nodesAreClassifiedFarBetterThanByTheirFeaturesAlone() {
    assertThat(run(NodeClassification::main, cora())[0]).isGreaterThan(0.72);
  }

  @Test
  void heldOutLinksBeatTheirNegatives() {
    assertThat(run(LinkPrediction::main, cora())[0]).isGreaterThan(0.78);
  }

  @Test
  void graphsAreClassifiedBetterThanByTheLargerClass() {
    assertThat(run(GraphClassification::main, GraphImport.of(data("MUTAG")))[0]).isGreaterThan(0.7);
  }

  @Test
  void theRecommenderAndPopularityBothRankFarBetterThanChance() {
    Table ratings =
        Table.edges(Relation.parse("user:rates:movie"), data("ml-latest-small/ratings.csv"))
            .time("timestamp");

    double[] figures = run(Recommender::main, GraphImport.of(ratings).undirected(true));

    // A random ranking has a recall of 20 in 9,724.
    assertThat(figures).hasSize(4);
    assertThat(Arrays.stream(figures).min().orElseThrow()).isGreaterThan(0.04);
  }

  private double[] runOnline(Stream<String> messages) throws IOException {
    Path file = Files.write(folder.resolve("messages.txt"), messages.toList());
    return run(OnlineLinkPrediction::main, file.toString(), "1");
  }

  @Test
  void aModelThatGoesOnLearningBeatsItsFrozenTwin() throws IOException {
    double[] aucs =
        runOnline(Files.readAllLines(data("collegemsg/CollegeMsg.txt")).stream().limit(6000));

    assertThat(aucs[0]).isGreaterThan(0.8).isGreaterThan(aucs[1] + 0.02);
  }

  @Test
  void theOnlineModelCannotPredictRandomMessages() throws IOException {
    Random random = new Random(8);

    // A model that saw a batch's own messages would soon learn to find them.
    double[] aucs =
        runOnline(
            IntStream.range(0, 6000)
                .mapToObj(time -> random.nextInt(200) + " " + random.nextInt(200) + " " + time));

    assertThat(aucs[0]).isBetween(0.47, 0.53);
  }

  @Test
  void theExamplesUseNothingInternal() throws IOException {
    try (Stream<Path> files = Files.walk(Path.of("src/main/java/io/graphflux/examples"))) {
      assertThat(files.filter(Files::isRegularFile).toList())
          .hasSizeGreaterThan(4)
          .allSatisfy(file -> assertThat(file).content().doesNotContain(".internal"));
    }
  }
}
