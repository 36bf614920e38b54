package io.graphflux.cli.internal;

import io.graphflux.feed.Follower;
import java.time.Duration;
import java.util.List;

final class Replays {
  private Replays() {}

  /** Of every batch that is retained. */
  static List<String> digests(Follower follower, Duration patience) {
    return follower
        .replay(follower.oldest(), follower.recorded())
        .map(
            batch -> {
              try (batch) {
                return batch.digest();
              }
            })
        .collectList()
        .block(patience);
  }
}
