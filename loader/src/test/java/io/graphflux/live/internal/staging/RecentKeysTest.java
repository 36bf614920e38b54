package io.graphflux.live.internal.staging;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import org.junit.jupiter.api.Test;

class RecentKeysTest {
  @Test
  void aKeyGivesItsOwnLastIdOrNoneAndMostAreRemembered() {
    RecentKeys recent = new RecentKeys();
    Map<List<Object>, Integer> ids = new HashMap<>();
    Random random = new Random(1);
    for (int id = 0; id < 20_000; id++) {
      int table = random.nextInt(2);
      String key =
          "x".repeat(random.nextInt(21))
              + random.nextInt(300)
              + List.of("", "", "", "", "", "", "\0", "\u0131").get(random.nextInt(8));
      assertThat(recent.find(table, key)).as(key).isIn(-1, ids.get(List.of(table, key)));
      recent.put(table, key, id);
      ids.put(List.of(table, key), id);
    }
    assertThat(
            ids.keySet().stream()
                .filter(each -> recent.find((int) each.get(0), (String) each.get(1)) >= 0))
        .hasSizeGreaterThan(ids.size() / 2);
    assertThat(recent.find(0, "x".repeat(25))).isEqualTo(-1);
  }
}
