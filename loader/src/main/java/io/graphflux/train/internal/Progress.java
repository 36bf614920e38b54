package io.graphflux.train.internal;

import static java.lang.Double.parseDouble;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.graphflux.batch.Position;
import io.graphflux.internal.Json;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** How far a run has come, beyond its weights. */
final class Progress {
  Position position;

  /** Of the epoch that is under way. */
  double lossSum;

  long labelled;
  Training.@Nullable Epoch best;
  Training.@Nullable Epoch last;
  double testScore = Double.NaN;

  /** Those of the best epoch, if they are to be kept. */
  List<float[]> bestWeights = List.of();

  Progress(Position start) {
    position = start;
  }

  /** Fractions are text, which holds NaN and every digit. */
  private record Stored(
      String position,
      String lossSum,
      @Json.Count long labelled,
      String testScore,
      @Nullable StoredEpoch best,
      @Nullable StoredEpoch last) {}

  private record StoredEpoch(int index, String loss, String valScore) {
    static @Nullable StoredEpoch of(Training.@Nullable Epoch epoch) {
      return epoch == null
          ? null
          : new StoredEpoch(epoch.index(), "" + epoch.loss(), "" + epoch.valScore());
    }

    Training.Epoch toEpoch() {
      return new Training.Epoch(index, parseDouble(loss), parseDouble(valScore), Double.NaN);
    }
  }

  ObjectNode toJson() {
    return Json.write(
        new Stored(
            position.toJson(),
            Double.toString(lossSum),
            labelled,
            Double.toString(testScore),
            StoredEpoch.of(best),
            StoredEpoch.of(last)));
  }

  static Progress read(Json json) {
    Stored stored = json.as(Stored.class);
    Progress progress = new Progress(Position.fromJson(stored.position));
    progress.lossSum = parseDouble(stored.lossSum);
    progress.labelled = stored.labelled;
    progress.testScore = parseDouble(stored.testScore);
    progress.best = stored.best == null ? null : stored.best.toEpoch();
    progress.last = stored.last == null ? null : stored.last.toEpoch();
    return progress;
  }
}
