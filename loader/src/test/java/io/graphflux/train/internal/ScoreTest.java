package io.graphflux.train.internal;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.IntStream;
import org.assertj.core.data.Offset;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Logits take few values, so that ties are everywhere. */
class ScoreTest {
  private static final Offset<Double> CLOSE = Offset.offset(1e-12);

  private record Row(double score, boolean positive) {}

  private static float[] logits(Random random, int count) {
    float[] logits = new float[count];
    for (int at = 0; at < count; at++) {
      logits[at] = random.nextInt(5) - 2;
    }
    return logits;
  }

  private static double plainAuc(List<Row> rows) {
    return rows.stream()
        .filter(Row::positive)
        .flatMapToDouble(
            high ->
                rows.stream()
                    .filter(low -> !low.positive())
                    .mapToDouble(low -> (Math.signum(high.score() - low.score()) + 1) / 2))
        .average()
        .orElseThrow();
  }

  /** As scikit-learn defines it: each threshold's precision, times the recall that it adds. */
  private static double plainAucPr(List<Row> rows) {
    double all = rows.stream().filter(Row::positive).count();
    double area = 0;
    double recall = 0;
    for (double threshold :
        rows.stream().map(Row::score).distinct().sorted(Comparator.reverseOrder()).toList()) {
      List<Row> taken = rows.stream().filter(row -> row.score() >= threshold).toList();
      double found = taken.stream().filter(Row::positive).count();
      area += (found / all - recall) * found / taken.size();
      recall = found / all;
    }
    return area;
  }

  @ParameterizedTest
  @ValueSource(ints = {1, 3, 12})
  void theScoresOfLinksAgreeWithSortingEachLinkAmongItsNegatives(int each) {
    Random random = new Random(each);
    Score score = new Score(Task.LINK, -1, Long.MAX_VALUE);
    List<Row> rows = new ArrayList<>();
    List<Double> ranks = new ArrayList<>();
    for (int links : new int[] {1, 17, 30}) {
      float[] logits = logits(random, links * (1 + each));
      long[] labels = new long[logits.length];
      Arrays.setAll(labels, row -> row < links ? 1 : random.nextInt(5) == 0 ? -1 : 0);
      score.add(logits, labels, links);
      for (int link = 0; link < links; link++) {
        List<Float> own = new ArrayList<>(List.of(logits[link]));
        rows.add(new Row(logits[link], true));
        for (int row = links + link * each; row < links + link * each + each; row++) {
          if (labels[row] == 0) {
            own.add(logits[row]);
            rows.add(new Row(logits[row], false));
          }
        }
        own.sort(Comparator.reverseOrder());
        if (own.size() > 1) {
          ranks.add(1 + (own.indexOf(logits[link]) + own.lastIndexOf(logits[link])) / 2.0);
        }
      }
    }

    Map<String, Double> found = score.finish();
    assertThat(found.keySet()).containsExactlyElementsOf(Score.names(Task.LINK));
    assertThat(found.get("auc")).isCloseTo(plainAuc(rows), CLOSE);
    assertThat(found.get("auc_pr")).isCloseTo(plainAucPr(rows), CLOSE);
    assertThat(found.get("mrr"))
        .isCloseTo(ranks.stream().mapToDouble(rank -> 1 / rank).average().orElseThrow(), CLOSE);
    for (int k : new int[] {1, 3, 10, 50}) {
      double hits = ranks.stream().mapToInt(rank -> rank <= k ? 1 : 0).average().orElseThrow();
      assertThat(found.get("hits_at_" + k)).isEqualTo(Double.valueOf(k > each ? Double.NaN : hits));
    }
  }

  @ParameterizedTest
  @CsvSource({"2,1", "2,0", "3,2"})
  void theScoresOfClassesAgreeWithTheProbabilitiesOfThePositiveOne(int classes, int positive) {
    Random random = new Random(classes);
    float[] logits = logits(random, 200 * classes);
    long[] labels = random.longs(200, -1, classes).toArray();
    Score score = new Score(Task.NODE, positive, Long.MAX_VALUE);
    score.add(logits, labels, 200);
    List<Row> rows = new ArrayList<>();
    double right = 0;
    for (int row = 0; row < 200; row++) {
      List<Double> powers =
          IntStream.range(row * classes, (row + 1) * classes)
              .mapToObj(at -> Math.exp(logits[at]))
              .toList();
      double chance = powers.get(positive) / powers.stream().mapToDouble(power -> power).sum();
      if (labels[row] >= 0) {
        rows.add(new Row(Math.rint(chance * 1e9), labels[row] == positive));
        right += powers.indexOf(Collections.max(powers)) == labels[row] ? 1 : 0;
      }
    }

    Map<String, Double> found = score.finish();
    assertThat(found.keySet()).containsExactlyElementsOf(Score.names(Task.NODE));
    assertThat(found.get("accuracy")).isCloseTo(right / rows.size(), CLOSE);
    assertThat(found.get("auc")).isCloseTo(plainAuc(rows), CLOSE);
    assertThat(found.get("auc_pr")).isCloseTo(plainAucPr(rows), CLOSE);
  }

  @Test
  void aWindowKeepsTheFewestLatestBatchesThatFillIt() {
    Score score = new Score(Task.NODE, 1, 3);
    float[] sayZero = {1, 0, 1, 0};
    assertThat(score.finish().values()).allMatch(value -> value.isNaN());
    score.add(sayZero, new long[] {1, 1}, 2);
    score.add(sayZero, new long[] {0, 0}, 2);
    assertThat(score.finish().get("accuracy")).isEqualTo(0.5);
    score.add(sayZero, new long[] {0, -1}, 2);
    assertThat(score.finish().get("accuracy")).isEqualTo(1);
    assertThat(score.finish().get("auc_pr")).as("with no positive").isNaN();
  }
}
