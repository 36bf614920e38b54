package io.graphflux.stream;

import static org.awaitility.Awaitility.await;

import java.time.Duration;
import java.util.Arrays;
import java.util.stream.Stream;
import org.awaitility.core.ConditionFactory;
import org.junit.jupiter.params.provider.Arguments;

/** What the tests share that end a stream in every way. */
final class Endings {
  static final ConditionFactory SOON =
      await().pollDelay(Duration.ZERO).pollInterval(Duration.ofMillis(1));

  /** What a test throws on purpose. */
  static final class Failure extends RuntimeException {
    private static final long serialVersionUID = 1L;
  }

  private Endings() {}

  /** Each ending at each stage, after the first batch and after a later one. */
  static Stream<Arguments> all(Enum<?>[] endings, Enum<?>[] stages) {
    return Arrays.stream(endings)
        .flatMap(
            ending ->
                Arrays.stream(stages)
                    .flatMap(
                        stage -> Stream.of(0, 5).map(last -> Arguments.of(ending, stage, last))));
  }

  static boolean failIf(boolean now) {
    if (now) {
      throw new Failure();
    }
    return false;
  }
}
