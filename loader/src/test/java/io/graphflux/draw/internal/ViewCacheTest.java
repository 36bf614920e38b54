package io.graphflux.draw.internal;

import static org.assertj.core.api.Assertions.assertThat;

import io.graphflux.graph.Relation;
import java.util.Arrays;
import java.util.List;
import org.junit.jupiter.api.Test;

class ViewCacheTest {
  private final ViewCache<Long> cache = new ViewCache<>(100, bytes -> bytes);

  private static EdgeView asOf(long time) {
    return new EdgeView(Relation.DEFAULT, false, null, "time", time, false, false, null);
  }

  private List<Long> afterUsing(long bytes, long... times) {
    Arrays.stream(times).forEach(time -> cache.get("relation", asOf(time), view -> bytes));
    return cache.views().stream().map(EdgeView::latest).toList();
  }

  @Test
  void theLongestUnusedGoBeforeAnotherIsMade() {
    assertThat(afterUsing(40, 1, 2, 3, 1, 4)).containsExactly(3L, 1L, 4L);
  }

  @Test
  void aPlanWithTwoLargeViewsKeepsBoth() {
    assertThat(afterUsing(500, 1, 2, 3, 2)).containsExactly(3L, 2L);
  }

  @Test
  void oneThatDoesNotFitBesideTheOthersIsMadeWithoutThem() {
    afterUsing(10, 1, 2);
    cache.get(
        "relation",
        asOf(3),
        view -> {
          if (!cache.views().isEmpty()) {
            throw new OutOfMemoryError();
          }
          return 10L;
        });
    assertThat(cache.views()).containsExactly(asOf(3));
  }
}
