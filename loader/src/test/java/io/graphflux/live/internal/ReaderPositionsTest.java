package io.graphflux.live.internal;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Map;
import java.util.concurrent.atomic.AtomicLong;
import org.junit.jupiter.api.Test;

class ReaderPositionsTest {
  private final AtomicLong clock = new AtomicLong();
  private final ReaderPositions readers = new ReaderPositions(clock::get);

  @Test
  void onlyThoseThatAskedLastAreRemembered() {
    for (int i = 0; i < 1000; i++) {
      readers.note("passing" + i, 0);
      readers.note("steady", i);
    }
    assertThat(readers.behind(1005)).hasSize(ReaderPositions.MOST).containsEntry("steady", 6L);
  }

  @Test
  void aSilentOneExpires() {
    readers.note("silent", 1);
    clock.set(ReaderPositions.SILENCE.toNanos());
    readers.note("ahead", 9);
    assertThat(readers.behind(5)).isEqualTo(Map.of("silent", 4L, "ahead", 0L));
    clock.incrementAndGet();
    assertThat(readers.behind(5)).containsOnlyKeys("ahead");
  }
}
