package io.graphflux.train.internal;

import static java.lang.Double.parseDouble;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.graphflux.batch.Position;
import io.graphflux.internal.Json;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** A run's position, loss and best scores so far, as a checkpoint saves them. */
final class Progress {
  Position position;

  /** Of the epoch that is under way, or of all that it has taken of a feed. */
  double lossSum;

  long labelled;
  Training.@Nullable Epoch best;
  Training.@Nullable Epoch last;

  /** Of the best epoch. */
  Map<String, Double> valScores = Map.of();

  Map<String, Double> testScores = Map.of();
  @Nullable InFeed inFeed;

  /** Those of the best epoch, if they are to be kept. */
  List<float[]> bestWeights = List.of();

  /**
   * How far a run that follows a feed has come.
   *
   * @param batches how many it has taken
   * @param lastNumber of the last of them
   * @param lastHash of that one's node ids and labels, which tells its feed from another
   */
  record InFeed(@Json.Count long batches, @Json.Count long lastNumber, String lastHash) {}

  Progress(Position start) {
    position = start;
  }

  /** Fractions are text, which holds NaN and every digit. */
  private record Stored(
      String position,
      String lossSum,
      @Json.Count long labelled,
      @Nullable Map<String, String> valScores,
      @Nullable Map<String, String> testScores,
      @Nullable InFeed feed,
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
            convert(valScores, String::valueOf),
            convert(testScores, String::valueOf),
            inFeed,
            StoredEpoch.of(best),
            StoredEpoch.of(last)));
  }

  static Progress read(Json json) {
    Stored stored = json.as(Stored.class);
    Progress progress = new Progress(Position.fromJson(stored.position));
    progress.lossSum = parseDouble(stored.lossSum);
    progress.labelled = stored.labelled;
    progress.valScores = convert(stored.valScores, Double::valueOf);
    progress.testScores = convert(stored.testScores, Double::valueOf);
    progress.inFeed = stored.feed;
    progress.best = stored.best == null ? null : stored.best.toEpoch();
    progress.last = stored.last == null ? null : stored.last.toEpoch();
    return progress;
  }

  private static <A, B> Map<String, B> convert(
      @Nullable Map<String, A> scores, Function<A, B> change) {
    Map<String, B> changed = new LinkedHashMap<>();
    if (scores != null) {
      scores.forEach((name, score) -> changed.put(name, change.apply(score)));
    }
    return changed;
  }
}
