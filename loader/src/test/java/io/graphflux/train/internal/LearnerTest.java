package io.graphflux.train.internal;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import ai.djl.ndarray.NDManager;
import io.graphflux.device.DeviceBatch;
import io.graphflux.device.DeviceLoader;
import io.graphflux.device.Devices;
import io.graphflux.frame.Column;
import io.graphflux.graph.Graph;
import io.graphflux.graph.Relation;
import io.graphflux.graph.internal.RandomGraphs;
import io.graphflux.nn.LayerKind;
import io.graphflux.sample.Plan;
import io.graphflux.stream.Loader;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.Consumer;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class LearnerTest {
  private static final Plan NODES = Plan.nodes("all").nodeType("node").fanout(3).batchSize(20);
  private static final Plan LINKS =
      Plan.links(Relation.DEFAULT).negatives(2).fanout(3).batchSize(20);

  private final NDManager manager = Devices.newManager("cpu");
  private final Graph graph =
      RandomGraphs.communities(60, 4, 5, 3, 1).toBuilder()
          .nodeColumn("y", Column.of(new Random(1).longs(60, -1, 3).toArray()))
          .build();

  @AfterEach
  void closeManager() {
    manager.close();
  }

  private Learner learner(Plan plan, int classes, ModelSpec.Input input, List<Float> weights) {
    ModelSpec spec =
        new ModelSpec(
            plan,
            LayerKind.SAGE,
            1,
            4,
            "y",
            classes,
            List.of(),
            Map.of("node", input),
            0,
            List.of(Relation.DEFAULT),
            "",
            Map.of(),
            Map.of());
    return new Learner(
        ReferenceModel.drawn(spec, 0, manager),
        new Hyperparameters(
            LayerKind.SAGE, 1, 4, 0.05f, 0, 0.01f, 1, new Objective(weights, null, null)));
  }

  private void forEach(Plan plan, Consumer<DeviceBatch> step) {
    try (Loader loader = Loader.of(graph, plan)) {
      DeviceLoader.of(loader, manager).forEach(0, step);
    }
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void theLossIsTheMeanOfCrossEntropiesWeightedByClass(boolean ofLinks) {
    List<Float> weights = ofLinks ? List.of(0.5f, 7f) : List.of(1f, 20f, 0.25f);
    Plan plan = ofLinks ? LINKS : NODES;
    Learner learner = learner(plan, ofLinks ? 0 : 3, new ModelSpec.Input(5, 0), weights);
    forEach(
        plan,
        batch -> {
          float[] logits = learner.model().logits(batch, false).toFloatArray();
          long[] labels = Labels.of(batch.batch(), learner.model().spec());
          double sum = 0;
          double total = 0;
          for (int row = 0; row < labels.length; row++) {
            double[] own =
                ofLinks
                    ? new double[] {0, logits[row]}
                    : new double[] {logits[3 * row], logits[3 * row + 1], logits[3 * row + 2]};
            int label = (int) labels[row];
            if (label >= 0) {
              double chance = Math.exp(own[label]) / Arrays.stream(own).map(Math::exp).sum();
              sum -= weights.get(label) * Math.log(chance);
              total += weights.get(label);
            }
          }
          Progress progress = new Progress(batch.batch().position());
          learner.learn(batch, progress);
          assertThat(progress.lossSum / progress.labelled).isCloseTo(sum / total, within(1e-4));
        });
  }

  @Test
  void growingTheVectorsChangesNoAnswerAndNoLaterStep() {
    Learner often = learner(LINKS, 0, new ModelSpec.Input(0, 10), List.of());
    Learner once = learner(LINKS, 0, new ModelSpec.Input(0, 10), List.of());
    once.grow(type -> 200);
    forEach(
        LINKS,
        batch -> {
          assertThat(often.model().logits(batch, false).toFloatArray())
              .containsExactly(once.model().logits(batch, false).toFloatArray(), within(1e-5f));
          often.grow(type -> 60 + batch.batch().number());
          often.learn(batch, new Progress(batch.batch().position()));
          once.learn(batch, new Progress(batch.batch().position()));
        });
    assertThat(often.adam().steps()).isEqualTo(12);
  }
}
