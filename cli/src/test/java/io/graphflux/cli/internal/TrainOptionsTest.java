package io.graphflux.cli.internal;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import de.siegmar.fastcsv.reader.NamedCsvRecord;
import io.graphflux.frame.Column;
import io.graphflux.graph.Graph;
import io.graphflux.graph.Relation;
import io.graphflux.internal.Json;
import io.graphflux.store.Store;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** {@code --init}, and the flags for rare classes and for ranking. */
class TrainOptionsTest extends ServedGraphs {
  @Test
  void aRunStartsFromTheWeightsAndShapeOfItsInitialModel() throws IOException {
    Path papers = stores.resolve("papers");
    JsonNode first = train(papers, "--conv gat");

    Json next =
        Call.json("train", papers, "--batch-size 64 --epochs 1 --lr 1e-12 --json --init", model);

    assertThat(next.get("test_accuracy").float64())
        .isEqualTo(first.get("test_accuracy").asDouble())
        .isGreaterThan(0.6);
  }

  @Test
  void anInitialModelThatDoesNotFitIsRefused() throws IOException {
    train(stores.resolve("papers"));
    Graph papers = Learnable.papers();
    Store.save(
        papers.toBuilder()
            .nodeColumn("y", Learnable.classes(300, List.of("blue", "green", "red", "tan")))
            .build(),
        stores.resolve("tan"));
    for (String line :
        """
        papers|--hidden 8     |has --conv sage --layers 2 --hidden 16
        papers|--direction out|other direction
        cites |--links edge   |this run learns which links exist
        users |--fanout 2,2   |this run has 1, 2, 5
        tan   |--fanout 2,2   |this run has blue, green, red, tan
        """
            .lines()
            .toList()) {
      List<String> cells = Pattern.compile(" *\\|").splitAsStream(line).toList();
      Call call = Call.of("train", stores.resolve(cells.get(0)), cells.get(1), "--init", model);
      assertThat(call.err()).as(line).contains("--init " + model, cells.get(2));
      assertThat(call.status()).isEqualTo(2);
    }
  }

  @Test
  void aModelOfAFixedStoreGoesOnLearningOnceThatIsFed() throws IOException {
    Path store = folder.resolve("store");
    Path edges = table("src,dst", 30, row -> "a" + row + ",a" + row % 3);
    Call.output("import", edges, store);
    train(store, "--links edge --fanout 3");
    String more =
        IntStream.range(30, 90).mapToObj(id -> "a" + id + ",a" + id % 3 + "\n").collect(joining());
    Call.output(
        "feed", store, Files.writeString(edges, "src,dst\n" + more), PaymentFeeds.NEGATIVES);
    Path next = folder.resolve("next");

    Call followed = Call.of("train", store, "--follow --to-end --init", model, "--save", next);
    Call.output("train", store, "--links edge --fanout 3 --epochs 1 --init", model, "--save", next);

    assertThat(followed.out()).containsPattern("batches +3");
    assertThat(followed.err()).hasLineCount(1).contains("node (no x)");
    assertThat(new String(PaymentFeeds.entry(next, "model.json"), UTF_8))
        .contains("\"embedded\" : 90");
  }

  @Test
  void aModelIgnoresWhatItsGraphHasGained() throws IOException {
    train(stores.resolve("papers"), "--fanout -1,-1");
    predict(stores.resolve("papers"));
    List<NamedCsvRecord> expected = rows(out);
    Store.save(
        Learnable.papers().toBuilder()
            .nodeColumn("y", Learnable.classes(300, List.of("blue", "green", "red", "tan")))
            .nodeColumn("added", Column.of(new int[300]))
            .nodeColumn("author", "x", Column.of(new float[] {1, 2}))
            .edges(
                Relation.parse("author:wrote:node"),
                new int[300],
                IntStream.range(0, 300).toArray())
            .build(),
        stores.resolve("gained"));

    assertThat(predicting(stores.resolve("gained")).err())
        .contains("no layers for author:wrote:node");
    assertThat(rows(out))
        .extracting(NamedCsvRecord::getFields)
        .isEqualTo(expected.stream().map(NamedCsvRecord::getFields).toList());
  }

  @Test
  void linksAreRankedAmongTheNegativesOfTheEvaluation() throws IOException {
    Path ratings = stores.resolve("ratings");
    JsonNode report = train(ratings, "--links rates --eval-negatives 12 --best-by mrr");

    assertThat(report.get("test_hits_at_10").asDouble())
        .isGreaterThan(report.get("test_mrr").asDouble())
        .isGreaterThan(0.9);
    assertThat(report.get("test_hits_at_50").isNull()).isTrue();
    assertThat(report.get("val_mrr").asDouble())
        .isGreaterThanOrEqualTo(report.get("last_val_mrr").asDouble());
    assertThat(training(ratings, "--links rates --best-by hits_at_3").err())
        .contains("no hits_at_3 on val");
    assertThat(training(ratings, "--links rates --best-by accuracy").err()).contains("auc, auc_pr");
  }

  @Test
  void aHeavyClassIsPredictedMoreOftenAndMayBeThePositiveOne() throws IOException {
    Path papers = stores.resolve("papers");
    JsonNode report = train(papers, "--class-weights 1,1,1000 --positive red");

    assertThat(report.get("test_auc_pr").asDouble()).isBetween(0.4, 1.0);
    assertThat(predict(papers, "--seeds all"))
        .filteredOn(row -> row.getField("class").equals("red"))
        .hasSizeGreaterThan(150);
    assertThat(training(papers, "--class-weights 1,2").err()).contains("each of: blue, green, red");
    assertThat(training(papers, "--eval-negatives 2").err()).contains("only for links");
  }
}
