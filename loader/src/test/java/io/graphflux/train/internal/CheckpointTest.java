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
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.zip.ZipFile;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class CheckpointTest {
  private static final Hyperparameters SETTINGS =
      new Hyperparameters(LayerKind.SAGE, 2, 8, 0.02f, 0.5f, 5e-4f, 3);
  private static final Plan PLAN = Plan.nodes("train").fanout(4, 4).batchSize(32);

  private final Graph graph =
      NodeSplit.byRatio(0.4, 0.2).applyTo(RandomGraphs.communities(400, 6, 8, 4, 3));
  private final List<Long> steps = new ArrayList<>();

  @TempDir Path folder;

  private static final class PowerCut extends RuntimeException {
    private static final long serialVersionUID = 1L;
  }

  /** Five steps make an epoch. */
  private Training.Result train(
      Graph on, Plan plan, Hyperparameters settings, String name, long cutAfter) {
    steps.clear();
    Flow flow = Flow.defaults().threads(1 + (int) (cutAfter & 1));
    return new Training(new Feeding(SampleSource.of(on), flow, "cpu", false), plan, null)
        .run(
            settings,
            new Saving(folder.resolve(name + ".model"), folder.resolve(name), 2),
            new Training.Listener() {
              @Override
              public void stepped(long step, long totalSteps) {
                steps.add(step);
                if (step == cutAfter) {
                  throw new PowerCut();
                }
              }

              @Override
              public void finished(Training.Epoch epoch) {}
            });
  }

  private byte[] entry(String file, String name) throws IOException {
    try (ZipFile zip = new ZipFile(folder.resolve(file).toFile())) {
      return zip.getInputStream(zip.getEntry(name)).readAllBytes();
    }
  }

  @ParameterizedTest
  @CsvSource({"1,1", "3,3", "5,5", "6,6", "9,8", "15,15"})
  void aResumedRunEndsWithTheWeightsOfAnUnbrokenOne(long cutAfter, long resumesAt)
      throws IOException {
    Training.Result unbroken = train(graph, PLAN, SETTINGS, "whole", -2);
    assertThatThrownBy(() -> train(graph, PLAN, SETTINGS, "cut", cutAfter))
        .isInstanceOf(PowerCut.class);

    Graph withAnotherColumn =
        graph.toBuilder().nodeColumn("added", Column.of(new int[400])).build();
    Training.Result resumed = train(withAnotherColumn, PLAN, SETTINGS, "cut", -1);

    assertThat(steps).startsWith(resumesAt).endsWith(15L);
    assertThat(entry("cut", "run.f32")).isEqualTo(entry("whole", "run.f32"));
    assertThat(entry("cut.model", "weights.f32")).isEqualTo(entry("whole.model", "weights.f32"));
    assertThat(resumed.testScore()).isEqualTo(unbroken.testScore());
    assertThat(resumed.last().loss()).isEqualTo(unbroken.last().loss());
    assertThat(resumed.best().index()).isEqualTo(unbroken.best().index());
  }

  @Test
  void aRunThatIsDoneTakesNoStep() {
    double score = train(graph, PLAN, SETTINGS, "done", -1).testScore();

    assertThat(train(graph, PLAN, SETTINGS, "done", -1).testScore()).isEqualTo(score);
    assertThat(steps).isEmpty();
  }

  @Test
  void anotherPlanGraphOrSettingIsRefusedAndTheCheckpointStays() throws IOException {
    train(graph, PLAN, SETTINGS, "run", -1);
    byte[] before = Files.readAllBytes(folder.resolve("run"));

    assertThatThrownBy(() -> train(graph, PLAN.seed(1), SETTINGS, "run", -1))
        .hasMessageContaining("another plan");
    assertThatThrownBy(
            () ->
                train(
                    NodeSplit.byRatio(0.4, 0.2).seed(9).applyTo(graph), PLAN, SETTINGS, "run", -1))
        .hasMessageContaining("another graph");
    assertThatThrownBy(
            () ->
                train(
                    graph,
                    PLAN,
                    new Hyperparameters(LayerKind.SAGE, 2, 9, 0.02f, 0.5f, 5e-4f, 3),
                    "run",
                    -1))
        .hasMessageContaining("--hidden 8");
    assertThat(folder.resolve("run")).hasBinaryContent(before);
  }
}
