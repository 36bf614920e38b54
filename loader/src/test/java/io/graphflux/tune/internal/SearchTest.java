package io.graphflux.tune.internal;

import static org.assertj.core.api.Assertions.assertThat;

import io.graphflux.tune.Choice;
import io.graphflux.tune.SearchSpace;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.ToDoubleFunction;
import org.junit.jupiter.api.Test;

/** The search on a clock that only its trials move. */
class SearchTest {
  private static final Duration LIMIT = Duration.ofSeconds(40);
  private static final SearchSpace SPACE =
      SearchSpace.of(
          new Choice("threads", List.of(4, 2, 1)),
          new Choice("window", List.of(0, 2, 8)),
          new Choice("batch_size", List.of(10, 100, 1000)));

  private final List<Trial> shown = new ArrayList<>();
  private long now;

  /** A pace of NaN is a failure, and one of 0 a trial that hangs. */
  private Optional<Trial> search(ToDoubleFunction<Map<String, Object>> pace) {
    Search.Runner runner =
        (point, nanos, mostNanos) -> {
          double rate = pace.applyAsDouble(point);
          now += rate == 0 ? mostNanos : nanos;
          return rate > 0
              ? new Trial(
                  point, rate, rate * at(point, "batch_size"), 0, 100 - at(point, "window"), null)
              : Trial.failed(point, "broken");
        };
    Optional<Trial> best =
        new Search(SPACE, List.of("batch_size"), runner, () -> now, shown::add).run(LIMIT);
    assertThat(now).isLessThanOrEqualTo(LIMIT.toNanos());
    assertThat(shown.get(0).point()).isEqualTo(SPACE.defaults());
    return best;
  }

  private static long at(Map<String, Object> point, String name) {
    return (Long) Objects.requireNonNull(point.get(name));
  }

  @Test
  void itFindsTheMostSeedsASecondAndNotTheMostBatches() {
    Trial best =
        search(
                point ->
                    1000
                        / Math.sqrt(at(point, "batch_size"))
                        * (at(point, "threads") == 2 ? 2 : 1)
                        * (at(point, "window") == 8 ? 2 : 1))
            .orElseThrow();
    assertThat(best.point()).isEqualTo(Map.of("threads", 2L, "window", 8L, "batch_size", 1000L));
  }

  @Test
  void theDefaultsStandAgainstAGainWithinNoise() {
    Trial best =
        search(point -> (at(point, "window") == 0 ? 1e5 : 1.03e5) / at(point, "batch_size"))
            .orElseThrow();
    assertThat(best.point()).isEqualTo(SPACE.defaults());
    assertThat(best.settings().toString()).doesNotContain("window");
  }

  @Test
  void oneLuckyTrialDoesNotWin() {
    Trial best =
        search(point -> (shown.size() == 4 ? 1.08e5 : 1e5) / at(point, "batch_size")).orElseThrow();
    assertThat(best.point()).isEqualTo(SPACE.defaults());
  }

  @Test
  void trialsThatFailOrHangAreShownAndTheRestGoOn() {
    Trial best =
        search(
                point ->
                    at(point, "batch_size") == 10
                        ? Double.NaN
                        : at(point, "batch_size") == 1000 ? 0 : 50)
            .orElseThrow();
    assertThat(best.point()).containsEntry("batch_size", 100L);
    assertThat(shown.subList(0, 3))
        .extracting(Trial::failure)
        .containsExactly("broken", null, "broken");
    assertThat(shown).hasSizeGreaterThan(6);
  }

  @Test
  void nothingIsChosenIfAllFail() {
    assertThat(search(point -> Double.NaN)).isEmpty();
  }
}
