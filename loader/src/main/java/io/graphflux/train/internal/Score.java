package io.graphflux.train.internal;

import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.Deque;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.function.IntToDoubleFunction;
import java.util.stream.DoubleStream;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Computes accuracy, AUC, MRR and hits at k, over all batches or only the latest ones. */
final class Score {
  static final String ACCURACY = "accuracy";
  static final String AUC = "auc";
  private static final String AUC_PR = "auc_pr";
  private static final String MRR = "mrr";
  private static final String HITS = "hits_at_";
  private static final List<Integer> HITS_AT = List.of(1, 3, 10, 50, 100);

  private final boolean ofLinks;
  private final int positive;
  private final long window;
  private final Deque<Rows> batches = new ArrayDeque<>();
  private long rows;

  /** The labelled rows of one batch. */
  private static final class Rows {
    long count;
    long right;
    int negativesPerLink;
    double[] positives = {};
    double[] negatives = {};
    double[] ranks = {};
  }

  /**
   * @param positive the class that the areas under curves set against all others; -1 for none
   * @param window it keeps the fewest latest batches that have so many labelled rows
   */
  Score(Task task, int positive, long window) {
    ofLinks = task == Task.LINK;
    this.positive = positive;
    this.window = window;
  }

  /** The keys of {@link #finish}. The first is the task's usual score. */
  static List<String> names(Task task) {
    return task == Task.LINK
        ? Stream.concat(Stream.of(AUC, AUC_PR, MRR), HITS_AT.stream().map(k -> HITS + k)).toList()
        : List.of(ACCURACY, AUC, AUC_PR);
  }

  /**
   * Takes a batch's logits, row by row. Of links, the seeds come first, and then any negatives of
   * each in turn.
   */
  void add(float[] logits, long[] labels, int seeds) {
    Rows added = new Rows();
    added.count = Arrays.stream(labels).filter(label -> label >= 0).count();
    if (added.count == 0) {
      return;
    }
    if (ofLinks) {
      divide(added, labels, 1, row -> logits[row]);
      rank(added, logits, labels, seeds);
    } else {
      classify(added, logits, labels);
    }
    batches.add(added);
    rows += added.count;
    while (rows - batches.getFirst().count >= window) {
      rows -= batches.removeFirst().count;
    }
  }

  private static void divide(Rows added, long[] labels, int positive, IntToDoubleFunction score) {
    added.positives =
        IntStream.range(0, labels.length)
            .filter(row -> labels[row] == positive)
            .mapToDouble(score)
            .toArray();
    added.negatives =
        IntStream.range(0, labels.length)
            .filter(row -> labels[row] >= 0 && labels[row] != positive)
            .mapToDouble(score)
            .toArray();
  }

  /** A link's rank among its own negatives is the mean of the best and worst that a tie allows. */
  private static void rank(Rows added, float[] logits, long[] labels, int links) {
    int each = (labels.length - links) / links;
    DoubleStream.Builder ranks = DoubleStream.builder();
    for (int link = 0; link < links; link++) {
      double rank = 1;
      boolean hasNegative = false;
      for (int row = links + link * each; row < links + (link + 1) * each; row++) {
        if (labels[row] == 0) {
          hasNegative = true;
          rank += logits[row] > logits[link] ? 1 : logits[row] == logits[link] ? 0.5 : 0;
        }
      }
      if (hasNegative && labels[link] == 1) {
        ranks.add(rank);
      }
    }
    added.negativesPerLink = each;
    added.ranks = ranks.build().toArray();
  }

  private void classify(Rows added, float[] logits, long[] labels) {
    int classes = logits.length / labels.length;
    for (int row = 0; row < labels.length; row++) {
      int best = 0;
      for (int other = 1; other < classes; other++) {
        best = logits[row * classes + other] > logits[row * classes + best] ? other : best;
      }
      added.right += best == labels[row] ? 1 : 0;
    }
    if (positive >= 0) {
      divide(added, labels, positive, row -> logOdds(logits, row * classes, classes));
    }
  }

  /** They order the rows as the probability does, and do not round to 0 or 1. */
  private double logOdds(float[] logits, int first, int classes) {
    double[] others =
        IntStream.range(0, classes)
            .filter(other -> other != positive)
            .mapToDouble(other -> logits[first + other])
            .toArray();
    double largest = Arrays.stream(others).max().orElse(0);
    double sum = Arrays.stream(others).sorted().map(logit -> Math.exp(logit - largest)).sum();
    return logits[first + positive] - largest - Math.log(sum);
  }

  /** Each score by its name. One is NaN if there is nothing to judge it by. */
  Map<String, Double> finish() {
    double[] positives = sorted(batch -> batch.positives);
    double[] negatives = sorted(batch -> batch.negatives);
    Map<String, Double> scores = new LinkedHashMap<>();
    if (!ofLinks) {
      scores.put(ACCURACY, (double) batches.stream().mapToLong(batch -> batch.right).sum() / rows);
    }
    scores.put(AUC, areaUnderCurve(positives, negatives));
    scores.put(AUC_PR, averagePrecision(positives, negatives));
    if (ofLinks) {
      double[] ranks = sorted(batch -> batch.ranks);
      int fewest = batches.stream().mapToInt(batch -> batch.negativesPerLink).min().orElse(0);
      scores.put(MRR, Arrays.stream(ranks).map(rank -> 1 / rank).sum() / ranks.length);
      for (int k : HITS_AT) {
        // With fewer negatives, every link would be a hit.
        long hits = Arrays.stream(ranks).filter(rank -> rank <= k).count();
        scores.put(HITS + k, k > fewest ? Double.NaN : (double) hits / ranks.length);
      }
    }
    return scores;
  }

  private double[] sorted(Function<Rows, double[]> values) {
    return batches.stream().map(values).flatMapToDouble(Arrays::stream).sorted().toArray();
  }

  /**
   * The share of pairs of a positive and a negative in which the positive is higher, with half for
   * a tie.
   */
  private static double areaUnderCurve(double[] sortedPositives, double[] sortedNegatives) {
    double wins = 0;
    int below = 0;
    int notAbove = 0;
    for (double positive : sortedPositives) {
      while (below < sortedNegatives.length && sortedNegatives[below] < positive) {
        below++;
      }
      while (notAbove < sortedNegatives.length && sortedNegatives[notAbove] <= positive) {
        notAbove++;
      }
      wins += ((double) below + notAbove) / 2;
    }
    return wins / sortedPositives.length / sortedNegatives.length;
  }

  /** The mean, over the positives, of the precision among all rows that score at least as high. */
  private static double averagePrecision(double[] sortedPositives, double[] sortedNegatives) {
    double sum = 0;
    int positivesBelow = 0;
    int negativesBelow = 0;
    for (double positive : sortedPositives) {
      while (sortedPositives[positivesBelow] < positive) {
        positivesBelow++;
      }
      while (negativesBelow < sortedNegatives.length
          && sortedNegatives[negativesBelow] < positive) {
        negativesBelow++;
      }
      double found = sortedPositives.length - positivesBelow;
      sum += found / (found + sortedNegatives.length - negativesBelow);
    }
    return sortedNegatives.length == 0 ? Double.NaN : sum / sortedPositives.length;
  }
}
