package io.graphflux.train.internal;

import ai.djl.ndarray.NDArray;
import ai.djl.ndarray.types.DataType;
import java.util.stream.DoubleStream;

/** A model's answers on some labelled rows, and how good they are. */
final class Score {
  private final DoubleStream.Builder positives = DoubleStream.builder();
  private final DoubleStream.Builder negatives = DoubleStream.builder();
  private final Task task;
  private long right;
  private long rows;

  Score(Task task) {
    this.task = task;
  }

  void add(NDArray logits, long[] labels) {
    float[] answers =
        (task == Task.LINK ? logits : logits.argMax(1).toType(DataType.FLOAT32, false))
            .toFloatArray();
    for (int row = 0; row < labels.length; row++) {
      if (labels[row] >= 0 && task == Task.LINK) {
        (labels[row] == 1 ? positives : negatives).add(answers[row]);
      } else if (labels[row] >= 0) {
        rows++;
        right += (long) answers[row] == labels[row] ? 1 : 0;
      }
    }
  }

  /** The accuracy, or for links the area under the ROC curve. NaN if there is nothing to judge. */
  double finish() {
    return task == Task.LINK
        ? areaUnderCurve(positives.build().sorted().toArray(), negatives.build().sorted().toArray())
        : (double) right / rows;
  }

  /**
   * The share of pairs of a positive and a negative in which the positive is higher, with half for
   * a tie.
   */
  static double areaUnderCurve(double[] sortedPositives, double[] sortedNegatives) {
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
}
