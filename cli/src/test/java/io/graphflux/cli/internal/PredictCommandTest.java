package io.graphflux.cli.internal;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import de.siegmar.fastcsv.reader.NamedCsvRecord;
import io.graphflux.files.GraphImport;
import io.graphflux.frame.Column;
import io.graphflux.frame.Frame;
import io.graphflux.graph.Graph;
import io.graphflux.sample.Plan;
import io.graphflux.store.Store;
import java.io.BufferedReader;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.DoubleStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

@Tag("slow")
class PredictCommandTest extends ServedGraphs {
  @Test
  void predictSaysWhichSeedsItWroteAndFlagsAmendTheModelsPlan() throws IOException {
    Path papers = stores.resolve("papers");
    train(papers, "--fanout 1,1 --drop-last");
    assertThat(predicting(papers).err())
        .isEqualToIgnoringNewLines("Wrote the scores of 150 nodes (--seeds train) to " + out + ".");
    String sampled = Files.readString(out);
    predict(
        papers,
        "--plan",
        Files.writeString(folder.resolve("plan.json"), "{\"seeds\": \"train\"}"),
        "--columns x --drop-last");
    assertThat(out).hasContent(sampled);
    predict(papers, "--fanout 10,10");
    String wider = Files.readString(out);
    predict(
        papers, "--plan", Files.writeString(folder.resolve("plan.json"), "{\"fanout\": [10, 10]}"));
    assertThat(Files.readString(out)).isEqualTo(wider).isNotEqualTo(sampled);
    List<NamedCsvRecord> rows = predict(papers, "--keys p9,p2,p9 --embeddings");
    assertThat(rows).extracting(row -> row.getField("key")).containsExactly("p9", "p2", "p9");
    assertThat(vector(rows.get(0).getField("embedding"))).hasSize(16);
  }

  @Test
  void aGraphsEmbeddingGoesToParquet() throws IOException {
    train(stores.resolve("typed"));
    out = folder.resolve("out.parquet");
    assertThat(predicting(served("typed"), "--seeds all --embeddings").err())
        .contains("embeddings of 40 graphs (--seeds all)");
    Frame rows = GraphImport.of(out).seedsFor(Plan.nodes());
    assertThat(rows.column("key").getText(39)).isEqualTo("g39");
    assertThat(rows.column("embedding").type()).hasToString("float32[16]");
  }

  @Test
  void aCallThatDoesNotFitTheModelIsOneLineAndKeepsTheOldFile() throws IOException {
    Files.writeString(out, "old");
    Files.createFile(model);
    train(stores.resolve("users"));
    Store.save(
        Graph.builder()
            .nodeColumn("movie", "x", Column.of(new float[3], 3))
            .edges(Learnable.RATES, new int[1], new int[1])
            .build(),
        stores.resolve("fewer"));
    Store.save(
        Learnable.movies().toBuilder()
            .split("user", "none")
            .nodeColumn(
                "movie",
                "x",
                Column.of(DoubleStream.generate(() -> Double.NaN).limit(180).toArray(), 3))
            .build(),
        stores.resolve("gaps"));
    for (String line :
        """
        papers|                  |2|movie (x of 3), user (90 nodes, no x), but this graph has node (x of 32)
        fewer |                  |2|but the batches have user:rates:movie
        users |--node-type movie |2|learnt on nodes of type user
        users |--links rates     |2|Leave out --links
        users |--direction out   |2|Leave out --direction
        users |--columns y       |2|needs the columns x
        users |--keys nobody     |2|"nobody" is not a key
        users |--device tpu      |2|--device
        users |--device gpu:99   |1|There is no gpu:99
        gaps  |--seeds none      |2|no seeds
        gaps  |                  |1|Check x for missing
        """
            .lines()
            .toList()) {
      List<String> cells = Pattern.compile(" *\\|").splitAsStream(line).toList();
      Call call = predicting(stores.resolve(cells.get(0)), cells.get(1));
      assertThat(call.err().lines()).as(line).singleElement().asString().contains(cells.get(3));
      assertThat(call.status()).as(line).isEqualTo(Integer.parseInt(cells.get(2)));
    }
    assertThat(out).hasContent("old");
    assertThat(folder.toFile().list()).containsExactlyInAnyOrder("out.csv", "saved.model");
    assertThat(predicting(stores.resolve("ratings"), "--visible all").err())
        .as("another version with the same keys")
        .hasLineCount(1)
        .startsWith("Wrote");
  }

  @Test
  void trainRefusesWhatItCouldNotFinishBeforeItStarts() throws IOException {
    Path papers = stores.resolve("papers");
    assertThat(Call.of("train --hidden 16384 --layers 64", papers).err())
        .hasLineCount(1)
        .contains("2^31 weights");
    assertThat(training(papers, "--device gpu:99").err()).hasLineCount(1).contains("no gpu:99");
    Files.writeString(model, "my notes");
    assertThat(training(papers).err()).hasLineCount(1).contains("is not a model");
    assertThat(model).hasContent("my notes");
  }

  @Test
  void aKilledPredictionLeavesTheOldFileAndNothingElse() throws Exception {
    train(stores.resolve("papers"), "--time born");
    Path seeds = table("key", 200_000, row -> "p" + row % 300);
    Files.writeString(out, "old");
    Process run =
        Call.process(
                "predict",
                stores.resolve("papers"),
                "--model",
                model,
                "--out",
                out,
                "--batch-size 1 --seed-table",
                seeds)
            .start();
    try (BufferedReader err = run.errorReader(UTF_8)) {
      assertThat(err.lines().anyMatch(line -> line.contains("batch"))).isTrue();
    } finally {
      run.destroyForcibly().waitFor();
    }
    assertThat(out).hasContent("old");
    assertThat(folder.toFile().list())
        .containsExactlyInAnyOrder("out.csv", "saved.model", "seeds.csv");
  }
}
