package io.graphflux.train.internal;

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
  ObjectNode toJson() {
    ObjectNode json =
        Json.newObject()
            .put("position", position.toJson())
            .put("loss_sum", Double.toString(lossSum))
            .put("labelled", labelled)
            .put("test_score", Double.toString(testScore));
    put(json, "best", best);
    put(json, "last", last);
    return json;
  }

  static Progress read(Json json) {
    Progress progress = new Progress(Position.fromJson(json.get("position").text()));
    progress.lossSum = fraction(json, "loss_sum");
    progress.labelled = json.get("labelled").count(Long.MAX_VALUE);
    progress.testScore = fraction(json, "test_score");
    progress.best = json.get("best").optional(Progress::epoch).orElse(null);
    progress.last = json.get("last").optional(Progress::epoch).orElse(null);
    return progress;
  }

  private static void put(ObjectNode json, String key, Training.@Nullable Epoch epoch) {
    if (epoch != null) {
      json.putObject(key)
          .put("index", epoch.index())
          .put("loss", Double.toString(epoch.loss()))
          .put("val_score", Double.toString(epoch.valScore()));
    }
  }

  private static Training.Epoch epoch(Json json) {
    return new Training.Epoch(
        json.get("index").int32(), fraction(json, "loss"), fraction(json, "val_score"), Double.NaN);
  }

  private static double fraction(Json json, String key) {
    return Double.parseDouble(json.get(key).text());
  }
}
