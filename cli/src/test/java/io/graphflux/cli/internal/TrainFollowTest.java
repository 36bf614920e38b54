package io.graphflux.cli.internal;

import static io.graphflux.cli.internal.PaymentFeeds.LINK_LABELS;
import static io.graphflux.cli.internal.PaymentFeeds.NEGATIVES;
import static io.graphflux.cli.internal.PaymentFeeds.NODE_LABELS;
import static io.graphflux.cli.internal.PaymentFeeds.entry;
import static io.graphflux.cli.internal.PaymentFeeds.feed;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.graphflux.batch.Batch;
import io.graphflux.feed.Follower;
import io.graphflux.frame.Column;
import io.graphflux.internal.Json;
import io.graphflux.live.LiveGraph;
import io.graphflux.stream.SampleSource;
import io.graphflux.train.Predictor;
import io.graphflux.transport.Worker;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

@Tag("slow")
class TrainFollowTest {
  private static final String SMALL = "--follow --hidden 8 --lr 0.05 --dropout 0.1 --json";

  @TempDir Path folder;
  private Path store;
  private Path run;

  @BeforeEach
  void nameFiles() {
    store = folder.resolve("store");
    run = folder.resolve("run");
  }

  private static Call follow(Object from, Object... flags) {
    return Call.of(Stream.concat(Stream.of("train", from, SMALL), Stream.of(flags)).toArray());
  }

  private static double figure(Call call, String key) {
    return Json.parse(call.out().getBytes(UTF_8)).get(key).float64();
  }

  private static void assertRefused(Call call, int status, String... causes) {
    assertThat(call.err().lines().reduce("", (earlier, last) -> last)).contains(causes);
    assertThat(call.status()).isEqualTo(status);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        NODE_LABELS + "| --class-weights 1,4 | auc_pr | the fraud of nodes (2 classes)",
        LINK_LABELS + "| --conv gat          | auc_pr | and the seeds' edge_attr",
        NEGATIVES + "  | --conv sage         | mrr    | which links exist"
      })
  void itLearnsTheSameWeightsInOneGoInPiecesAndFromWorkers(
      String plan, String flags, String score, String notice) throws IOException {
    feed(store, plan, 0, 201);
    assertThat(figure(follow(store, flags, "--limit 3 --checkpoint", run), "batches")).isEqualTo(3);
    follow(store, flags, "--to-end --checkpoint", run).out();
    feed(store, plan, 201, 601);
    try (LiveGraph graph = LiveGraph.read(store);
        Worker worker = Worker.start(graph, 0)) {

      Call resumed = follow("--workers " + worker.address(), flags, "--to-end --checkpoint", run);
      assertThat(resumed.out()).contains("\"skipped_batches\":0");
      assertThat(resumed.err()).contains("Resuming from batch 1").hasLineCount(2);
    }

    Path whole = folder.resolve("whole");
    Call calm = follow(store, flags, "--to-end --score-window 200 --checkpoint", whole);
    assertThat(calm.err()).contains(notice);
    assertThat(figure(calm, score)).isGreaterThan(0.9);
    for (String name : List.of("run.f32", "run.json", "model.json")) {
      assertThat(entry(run, name)).as(name).isEqualTo(entry(whole, name));
    }
  }

  @Test
  void itEndsWellThoughTheLastBatchesWereErased() throws IOException {
    feed(store, NODE_LABELS, 0, 61);
    Call.output("erase", store, "--keys a59");
    assertThat(follow(store, "--to-end --checkpoint", run).out())
        .contains("\"batches\":2,", "\"skipped_batches\":1,");

    assertThat(follow(store, "--to-end --checkpoint", run).out())
        .contains("\"batches\":2,", "\"skipped_batches\":1,");
    assertRefused(follow(store, "--to-end --from 2"), Main.FAILURE, "an erased node");
  }

  @Test
  void aBatchIsScoredByTheModelThatHasNotYetLearntFromIt() throws IOException {
    feed(store, NODE_LABELS + " --mix 5", PaymentFeeds.events(NODE_LABELS, 0, 61));
    Path before = folder.resolve("before");
    follow(store, "--limit 1 --save", before).out();
    Call next = follow(store, "--from 1 --limit 1 --init", before);
    Call both = follow(store, "--limit 2 --score-window 1");

    int right = 0;
    try (LiveGraph graph = LiveGraph.read(store);
        Follower follower = Follower.of(graph);
        Predictor model = Predictor.open(before, SampleSource.of(graph));
        Batch batch = follower.replay(1, 2).blockLast()) {
      Column classes = model.score(batch).column("class");
      assertThat(classes.length()).isEqualTo(25);
      for (int seed = 0; seed < 25; seed++) {
        boolean isNew = batch.seeds().column("mixed").getLong(seed) == 0;
        right +=
            isNew && classes.getLong(seed) == batch.seeds().column("fraud").getLong(seed) ? 1 : 0;
      }
    }
    assertThat(figure(both, "accuracy")).isEqualTo(right / 20.0);
    for (String score : List.of("accuracy", "auc", "auc_pr")) {
      assertThat(figure(next, score)).isEqualTo(figure(both, score));
    }
  }

  @Test
  void aRunThatIsKilledAndThenStoppedEndsAsACalmOne() throws Exception {
    feed(store, NEGATIVES, 0, 2000);
    Path model = folder.resolve("model");
    ProcessBuilder command =
        Call.process(
                "train", store, SMALL, "--checkpoint-every 3 --checkpoint", run, "--save", model)
            .redirectError(folder.resolve("err").toFile())
            .redirectOutput(folder.resolve("out").toFile());
    Process killed = command.start();
    try {
      awaitBatches(4);
    } finally {
      killed.destroyForcibly().waitFor();
    }
    Process stopped = command.start();
    try {
      awaitBatches(98);
      feed(store, NEGATIVES, 2000, 2100);
      awaitBatches(103);
      stopped.destroy();
      assertThat(stopped.waitFor()).as(Files.readString(folder.resolve("err"))).isZero();
    } finally {
      stopped.destroyForcibly();
    }

    long batches = Json.parse(Files.readAllBytes(folder.resolve("out"))).get("batches").int64();
    Path calm = folder.resolve("calm");
    follow(store, "--limit", batches, "--checkpoint", calm).out();
    assertThat(folder.resolve("err")).content().contains("Resuming from batch");
    assertThat(entry(run, "run.f32")).isEqualTo(entry(calm, "run.f32"));
    assertThat(entry(model, "weights.f32")).isEqualTo(entry(calm, "weights.f32"));
  }

  private void awaitBatches(long count) {
    await()
        .atMost(Duration.ofSeconds(90))
        .pollInterval(Duration.ofMillis(10))
        .until(
            () ->
                Files.exists(run)
                    && Json.parse(entry(run, "run.json")).get("feed").get("batches").int64()
                        >= count);
  }

  @Test
  void aLabelBeyondTheClassesStopsTheRunBeforeItsBatchWithAllSaved() throws IOException {
    feed(store, NODE_LABELS, 0, 61);
    feed(store, NODE_LABELS, "{\"event\": \"label\", \"key\": \"a1\", \"fraud\": 2}\n");
    feed(store, NODE_LABELS, 61, 81);

    assertRefused(
        follow(store, "--to-end --checkpoint", run), 1, "Batch 3", "fraud is 2", "--from 4");
    assertThat(figure(follow(store, "--limit 3 --checkpoint", run), "next_batch")).isEqualTo(3);
    assertThat(figure(follow(store, "--to-end --from 4 --init", run), "batches")).isEqualTo(1);
    assertThat(figure(follow(store, "--to-end --classes 3"), "labels")).isEqualTo(81);
  }

  @Test
  void aCheckpointResumesOnlyItsOwnFeedAndSettings() throws IOException {
    feed(store, NODE_LABELS, 0, 61);
    follow(store, "--to-end --checkpoint", run).out();
    byte[] before = Files.readAllBytes(run);
    Path shorter = feed(folder.resolve("shorter"), NODE_LABELS, 0, 21);
    Path other = feed(folder.resolve("other"), NODE_LABELS, 0, 11);
    feed(other, NODE_LABELS, 11, 81);

    assertRefused(follow(shorter, "--to-end --checkpoint", run), 2, "this feed has only 1");
    assertRefused(follow(other, "--to-end --checkpoint", run), 2, "batch 2 is not this feed's");
    assertRefused(
        follow(store, "--class-weights 1,2 --checkpoint", run), 2, "its run had --follow");
    feed(store, LINK_LABELS, 61, 81);
    assertRefused(follow(store, "--to-end --checkpoint", run), 1, "Batch 3", "learnt on nodes");
    assertThat(run).hasBinaryContent(before);
  }

  @Test
  void aCallThatCannotWorkIsToldWhy() throws IOException {
    feed(store, NODE_LABELS, 0, 21);
    for (String line :
        """
        --epochs 3             |Leave out --epochs
        --fanout 3,3           |plan that the feed recorded. Leave out --fanout
        --from 0:1             |a batch's number
        --from 9               |past the 1 recorded
        --limit 0              |at least 1
        --classes 1            |--classes must be from 2
        --label amount         |no column "amount"
        --class-weights 1,2,3  |needs 2 numbers
        --class-weights 1,0    |above 0
        --positive thief       |The model has: 0, 1
        """
            .lines()
            .toList()) {
      String[] cells = line.split("\\|", 2);
      assertRefused(follow(store, "--to-end", cells[0]), 2, cells[1]);
    }
    assertRefused(Call.of("train --to-end", store), 2, "--to-end needs --follow");
    try (LiveGraph graph = LiveGraph.read(store);
        Worker worker = Worker.start(graph, 0)) {
      String workers = "--to-end --workers " + worker.address();
      assertRefused(follow(workers, "--fanout 3"), 2, "Leave out --fanout");
    }
    String edges = PaymentFeeds.events(NEGATIVES, 0, 5);
    assertRefused(
        follow(feed(folder.resolve("bare"), "--links edge", edges), "--to-end"),
        2,
        "no late labels");
    assertRefused(
        follow(feed(folder.resolve("triplets"), NEGATIVES + " --negative-mode triplet", edges)),
        2,
        "triplets");
    assertRefused(
        follow(feed(folder.resolve("unplanned"), "", edges), "--to-end"), 1, "no recorded batch");
  }
}
