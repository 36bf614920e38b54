package io.graphflux.cli.internal;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;

import de.siegmar.fastcsv.reader.NamedCsvRecord;
import io.graphflux.batch.Batch;
import io.graphflux.feed.Follower;
import io.graphflux.frame.Column;
import io.graphflux.frame.Frame;
import io.graphflux.graph.Graph;
import io.graphflux.live.LiveGraph;
import io.graphflux.sample.Plan;
import io.graphflux.store.Store;
import io.graphflux.stream.OnDemand;
import io.graphflux.stream.Query;
import io.graphflux.stream.SampleSource;
import io.graphflux.train.Predictor;
import io.graphflux.transport.Worker;
import io.graphflux.transport.Workers;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class PredictorTest extends ServedGraphs {
  @ParameterizedTest
  @CsvSource({"papers,--conv gat --fanout -1", "ratings,--links rates --direction out --fanout -1"})
  void aQueryGetsTheScoresThatPredictWrites(String store, String flags) throws IOException {
    train(stores.resolve(store), flags);
    boolean ofLinks = store.equals("ratings");
    String column = ofLinks ? "score" : "scores";
    Path seeds = table(ofLinks ? "src,dst" : "key", 1, row -> ofLinks ? "u4,m7" : "p7");
    NamedCsvRecord row = predict(served(store), "--visible all --seed-table", seeds).get(0);

    SampleSource workers = Workers.at(served(store).split(" ", 2)[1]);
    Frame scores;
    try (Predictor predictor = Predictor.open(model, workers);
        OnDemand sampler = OnDemand.of(workers, predictor.plan().visible("all"));
        Batch batch = sampler.get(ofLinks ? Query.link("u4", "m7") : Query.nodes("p7"))) {
      scores = predictor.score(batch);
      assertThat(predictor.classes()).isEqualTo(ofLinks ? List.of() : Learnable.COLOURS);
      assertThat(predictor.embed(batch).column("embedding").type().width()).isEqualTo(32);
    }
    double[] written = vector(row.getField(column));
    assertThat(
            IntStream.range(0, written.length)
                .mapToDouble(at -> scores.column(column).getDouble(0, at))
                .toArray())
        .containsExactly(written, within(1e-6));
  }

  @Test
  void aBatchOfAnotherPlanIsRefused() throws IOException {
    train(stores.resolve("users"), "--fanout 2,2");
    try (Graph graph = Store.open(stores.resolve("users"));
        Predictor predictor = Predictor.open(model, SampleSource.of(graph))) {
      Plan plan = predictor.plan();
      Query user = Query.nodes("u1");
      record Case(Plan plan, Query query, String cause) {}
      for (Case wrong :
          List.of(
              new Case(plan.nodeType("movie"), Query.nodes("m1"), "other seeds"),
              new Case(Plan.links(Learnable.RATES), Query.link("u1", "m1"), "other seeds"),
              new Case(plan.columns(), user, "x of 3 numbers for movie"),
              new Case(plan.fanout(2), user, "takes 2 hops"),
              new Case(plan.time("time"), user.time(5), "has a time"))) {
        try (OnDemand sampler = OnDemand.of(SampleSource.of(graph), wrong.plan());
            Batch batch = sampler.get(wrong.query())) {
          assertThatThrownBy(() -> predictor.score(batch))
              .hasMessageContainingAll(wrong.cause(), "plan()");
        }
      }
      assertThatThrownBy(() -> Predictor.open(model, SampleSource.of(Learnable.papers())))
          .hasMessageContaining("The model takes movie");
    }
  }

  @Test
  void aPaymentThatIsNotYetStoredIsScoredWithItsOwnFeatures() throws IOException {
    Path store = PaymentFeeds.feed(folder.resolve("store"), PaymentFeeds.LINK_LABELS, 0, 601);
    Call.output("train", store, "--follow --to-end --hidden 8 --lr 0.05 --save", model);
    Query query = Query.links(List.of("a8", "new"), List.of("a1", "a1")).time(900).isolateUnknown();
    try (LiveGraph graph = LiveGraph.read(store);
        Predictor predictor = Predictor.open(model, SampleSource.of(graph));
        OnDemand sampler = OnDemand.of(SampleSource.of(graph), predictor.plan());
        Batch batch = sampler.get(query);
        Follower follower = Follower.of(graph);
        Batch recorded = follower.replay(9, 10).blockLast()) {
      Column low = predictor.score(batch, amounts(0.5f, 0.5f)).column("scores");
      Column high = predictor.score(batch, amounts(0.5f, 1.5f)).column("scores");
      assertThat(high.getDouble(0, 1)).isEqualTo(low.getDouble(0, 1));
      assertThat(high.getDouble(1, 1)).isGreaterThan(low.getDouble(1, 1));
      assertThat(predictor.score(recorded, recorded.seeds()).column("scores").toFloatArray())
          .isEqualTo(predictor.score(recorded).column("scores").toFloatArray());
      assertThatThrownBy(() -> predictor.score(batch)).hasMessageContaining("edge_attr of 2");
      assertThatThrownBy(() -> predictor.score(batch, Frame.of(1, Map.of())))
          .hasMessageContaining("2 seeds");
    }
  }

  private static Frame amounts(float first, float second) {
    return Frame.of(2, Map.of("edge_attr", Column.of(new float[] {first, 1, second, 1}, 2)));
  }

  @Test
  void learntVectorsServeTheirOwnGraphAsItGrowsAndNoOther() throws IOException {
    Path store = PaymentFeeds.feed(folder.resolve("store"), PaymentFeeds.NEGATIVES, 0, 40);
    Call.output("train", store, "--follow --to-end --hidden 8 --save", model);
    PaymentFeeds.feed(store, PaymentFeeds.NEGATIVES, 40, 200);
    Path other = PaymentFeeds.feed(folder.resolve("other"), PaymentFeeds.NEGATIVES, 1, 200);
    Path pairs = table("src,dst", 2, row -> "a" + (198 + row) + ",a1");

    try (LiveGraph graph = LiveGraph.read(store);
        Worker worker = Worker.start(graph, 0)) {
      assertThat(predicting("--workers " + worker.address(), "--seed-table", pairs).err())
          .contains("Wrote")
          .doesNotContain("The model");
    }
    List<NamedCsvRecord> unseen = rows(out);
    assertThat(unseen.get(0).getField("score")).isEqualTo(unseen.get(1).getField("score"));
    assertThat(predicting(other, "--seed-table", pairs).err()).contains("is not this graph's");
  }

  @Test
  void threadsGetOneModelsScoresWhileTheFileIsReplacedAndReloaded() throws Exception {
    Path papers = stores.resolve("papers");
    List<Path> versions = List.of(folder.resolve("first"), folder.resolve("second"));
    Call.output("train", papers, "--epochs 1 --hidden 8 --save", versions.get(0));
    Call.output("train", papers, "--epochs 1 --hidden 16 --save", versions.get(1));
    Files.copy(versions.get(0), model);
    ExecutorService threads = Executors.newCachedThreadPool();
    AtomicBoolean done = new AtomicBoolean();
    Set<String> seen = ConcurrentHashMap.newKeySet();
    try (Graph graph = Store.open(papers);
        Predictor predictor = Predictor.open(model, SampleSource.of(graph));
        OnDemand sampler = OnDemand.of(SampleSource.of(graph), predictor.plan())) {
      Callable<Boolean> score =
          () -> {
            try (Batch batch = sampler.get(Query.nodes("p1", "p2"))) {
              return seen.add(
                  Arrays.toString(predictor.score(batch).column("scores").toFloatArray()));
            }
          };
      assertThat(score.call()).isTrue();
      assertThat(predictor.reload()).isFalse();
      AtomicInteger turn = new AtomicInteger();
      Callable<Path> replace = () -> replaceWith(versions.get(turn.incrementAndGet() % 2));
      replace.call();
      assertThat(predictor.reload()).isTrue();
      assertThat(score.call()).isTrue();

      List<Future<Object>> loops =
          Stream.of(score, score, score, replace)
              .map(work -> threads.submit(() -> repeat(work, done)))
              .toList();
      for (int reloads = 0; reloads < 30 && loops.stream().noneMatch(Future::isDone); ) {
        reloads += predictor.reload() ? 1 : 0;
      }
      done.set(true);
      for (Future<Object> loop : loops) {
        loop.get();
      }

      Call.output("train", papers, "--epochs 1 --fanout 2,2 --save", model);
      assertThatThrownBy(predictor::reload).hasMessageContaining("another plan");
      replaceWith(Files.writeString(folder.resolve("notes"), "no model"));
      assertThatThrownBy(predictor::reload).hasMessageContaining("not a whole GraphFlux model");
      score.call();
      assertThat(seen).hasSize(2);
      predictor.close();
      assertThatThrownBy(score::call).hasMessageContaining("closed");
    } finally {
      done.set(true);
      threads.shutdown();
    }
  }

  private static Object repeat(Callable<?> work, AtomicBoolean done) throws Exception {
    while (!done.get()) {
      work.call();
    }
    return done;
  }

  private Path replaceWith(Path file) throws IOException {
    return Files.move(
        Files.copy(file, folder.resolve("next")), model, StandardCopyOption.ATOMIC_MOVE);
  }
}
