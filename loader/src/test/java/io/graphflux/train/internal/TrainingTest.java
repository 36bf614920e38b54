package io.graphflux.train.internal;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.graphflux.frame.Column;
import io.graphflux.graph.Graph;
import io.graphflux.graph.internal.RandomGraphs;
import io.graphflux.nn.LayerKind;
import io.graphflux.sample.Plan;
import io.graphflux.split.NodeSplit;
import io.graphflux.stream.Flow;
import io.graphflux.stream.SampleSource;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.LongUnaryOperator;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;

class TrainingTest {
  private static final Hyperparameters SETTINGS =
      new Hyperparameters(LayerKind.SAGE, 2, 32, 0.02f, 0.2f, 5e-4f, 5);
  private static final Plan PLAN = Plan.nodes("train").fanout(8, 8).batchSize(128);

  private final Graph graph =
      NodeSplit.byRatio(0.4, 0.2).applyTo(RandomGraphs.communities(2000, 12, 16, 4, 3));
  private final List<Training.Epoch> epochs = new ArrayList<>();

  private Training.Result train(Graph on, Plan plan, int threads) {
    epochs.clear();
    return new Training(
            new Feeding(SampleSource.of(on), Flow.defaults().threads(threads), "cpu", false),
            plan,
            null)
        .run(
            SETTINGS,
            Saving.NOTHING,
            new Training.Listener() {
              @Override
              public void stepped(long steps, long totalSteps) {
                assertThat(steps).isBetween(1L, totalSteps);
              }

              @Override
              public void finished(Training.Epoch epoch) {
                epochs.add(epoch);
              }
            });
  }

  private Graph relabelled(LongUnaryOperator labelOfNode) {
    return graph.toBuilder()
        .nodeColumn("y", Column.of(LongStream.range(0, 2000).map(labelOfNode).toArray()))
        .build();
  }

  @Test
  void theModelLearnsFromNeighboursWhatFeaturesAloneDoNotTell() {
    double withEdges = train(graph, PLAN, 2).testScore();
    double withoutEdges = train(graph, PLAN.fanout(0, 0), 2).testScore();
    assertThat(withEdges).isGreaterThan(0.93).isGreaterThan(withoutEdges + 0.1);
  }

  @Test
  void theBestEpochIsTheFirstWithTheHighestValidationAccuracy() {
    Training.Result result = train(graph, PLAN, 2);
    double highest = epochs.stream().mapToDouble(Training.Epoch::valScore).max().orElseThrow();
    assertThat(result.best())
        .isEqualTo(
            epochs.stream().filter(epoch -> epoch.valScore() == highest).findFirst().orElseThrow());
    assertThat(result.pace().loaderWaitShare()).isBetween(0.0, 1.0);
  }

  @Test
  void oneSeedGivesOneRunOnAnyNumberOfThreads() {
    assertThat(train(graph, PLAN, 1).best().loss()).isEqualTo(train(graph, PLAN, 3).best().loss());
  }

  @Test
  void unlabelledSeedsCountInNoLossOrScore() {
    assertThat(train(relabelled(node -> node % 3 == 0 ? -1 : node % 4), PLAN, 2).testScore())
        .isGreaterThan(0.9);
    assertThatThrownBy(() -> train(relabelled(node -> -1), PLAN, 2))
        .hasMessageContaining("no labelled seed");
  }

  @Test
  void featuresThatAreNotNumbersStopTheRun() {
    float[] x = new float[2000];
    Arrays.fill(x, Float.NaN);
    assertThatThrownBy(
            () -> train(graph.toBuilder().nodeColumn("x", Column.of(x)).build(), PLAN, 2))
        .hasMessageContaining("The loss of batch 0:0 is NaN");
  }

  @Test
  void anAbsurdClassNumberIsRefusedBeforeTheModelIsMade() {
    assertThatThrownBy(() -> train(relabelled(node -> Long.MAX_VALUE), PLAN, 2))
        .hasMessageContaining("more than 65,536 classes");
  }
}
