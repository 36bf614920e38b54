package io.graphflux.transport;

import static org.assertj.core.api.Assertions.assertThat;

import io.graphflux.stream.Loader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import reactor.core.Scannable;
import reactor.core.publisher.Sinks;

/** Which worker is asked: the faster, a second one, and those that join and leave. */
@Tag("slow")
class BalanceTest extends TwoWorkers {
  @Test
  void aFasterWorkerGetsMoreRequests() {
    // Each answer waits until the other has been asked ten times more, or the stream has stopped
    // for it.
    a.onBatch =
        answer -> {
          int before = b.asked.size();
          for (int waits = 0; waits < 200 && b.asked.size() < before + 10; waits++) {
            Thread.sleep(1);
          }
          answer.send();
        };
    streamUntil(open(both()), () -> a.asked.size() + b.asked.size() >= 300);
    assertThat(a.asked.size()).isPositive().isLessThan(b.asked.size() / 2);
    assertThat(retries("failure")).isZero();
  }

  @Test
  void aStragglerIsCountedAsSuchAndNotAsAFailure() {
    AtomicBoolean straggled = new AtomicBoolean();
    Front.Way way =
        answer -> {
          if (answer.number() != 12 || straggled.getAndSet(true)) {
            answer.send();
          } else {
            answer.stall();
          }
        };
    a.onBatch = way;
    b.onBatch = way;
    assertThat(epoch(open(both()))).isEqualTo(CALM);
    assertThat(a.asked).contains(12);
    assertThat(b.asked).contains(12);
    assertThat(retries("straggler")).isPositive();
    assertThat(retries("failure")).isZero();
  }

  @Test
  void workersJoinAndLeaveARunningLoader() {
    Sinks.Many<List<String>> lists = Sinks.many().replay().latest();
    lists.tryEmitNext(List.of(a.address()));
    Loader loader = open(Workers.at(lists.asFlux()).timeout(NEVER));
    assertThat(epoch(loader, 3, () -> lists.tryEmitNext(List.of(a.address(), b.address()))))
        .isEqualTo(CALM);
    streamUntil(loader, () -> !b.asked.isEmpty());

    assertThat(epoch(loader, 3, () -> lists.tryEmitNext(List.of(b.address())))).isEqualTo(CALM);
    soon().until(a.connections::isEmpty);
    a.asked.clear();
    lists.tryEmitError(new IllegalStateException("No more lists."));
    assertThat(epoch(loader)).isEqualTo(CALM);
    assertThat(a.asked).isEmpty();
    assertThat(log()).contains("No more lists.");
  }

  @Test
  void aListIsSubscribedToOnceAndOnlyUntilNoLoaderCanUseIt() {
    Sinks.Many<List<String>> lists = Sinks.many().unicast().onBackpressureBuffer();
    lists.tryEmitNext(List.of(a.address()));
    try (Loader loader = secondLoaderOf(Workers.at(lists.asFlux()).timeout(NEVER))) {
      System.gc();
      lists.tryEmitNext(List.of(b.address()));
      streamUntil(loader, () -> !b.asked.isEmpty());
    }
    soon()
        .pollInterval(Duration.ofMillis(100))
        .until(
            () -> {
              System.gc();
              return lists.scan(Scannable.Attr.CANCELLED);
            });
  }

  private static Loader secondLoaderOf(Workers workers) {
    Loader.of(workers, PLAN).close();
    return Loader.of(workers, PLAN);
  }

  @Test
  void whatALeavingWorkerOwedComesFromOneThatJoinsLater() {
    Sinks.Many<List<String>> lists = Sinks.many().replay().latest();
    lists.tryEmitNext(List.of(a.address()));
    Loader loader = open(Workers.at(lists.asFlux()).timeout(NEVER));
    a.onBatch =
        answer -> {
          answer.sendHalf();
          answer.stall();
        };
    CompletableFuture<List<String>> stream = CompletableFuture.supplyAsync(() -> epoch(loader));
    soon().until(() -> !a.asked.isEmpty());
    lists.tryEmitNext(List.of());
    soon().until(a.connections::isEmpty);
    lists.tryEmitNext(List.of(b.address()));
    assertThat(stream.join()).isEqualTo(CALM);
  }

  @Test
  void aNameStandsForAWorkerAtEachOfItsAddressesAsTheyChange(@TempDir Path folder)
      throws Exception {
    Path hosts =
        Files.writeString(
            folder.resolve("hosts"), "127.0.0.1 workers.test\n127.0.0.2 workers.test\n");
    try (Front second = new Front(worker, "127.0.0.2", a.port());
        Front third = new Front(worker, "127.0.0.3", a.port())) {
      Process trainer =
          new ProcessBuilder(
                  Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                  "--add-opens=java.base/java.nio=ALL-UNNAMED",
                  "-XX:TieredStopAtLevel=1",
                  "-Djdk.net.hosts.file=" + hosts,
                  "-Dsun.net.inetaddr.ttl=0",
                  "-cp",
                  System.getProperty("java.class.path"),
                  Trainer.class.getName(),
                  "workers.test:" + a.port(),
                  "unknown.test:" + a.port())
              .redirectError(ProcessBuilder.Redirect.INHERIT)
              .start();
      try {
        assertThat(trainer.inputReader().readLine())
            .contains("unknown.test", "the host is unknown");
        soon().until(() -> !a.asked.isEmpty() && !second.asked.isEmpty());
        Files.move(
            Files.writeString(folder.resolve("next"), "127.0.0.3 workers.test\n"),
            hosts,
            StandardCopyOption.ATOMIC_MOVE);
        soon()
            .until(
                () ->
                    third.asked.size() > 30
                        && a.connections.isEmpty()
                        && second.connections.isEmpty());
        assertThat(trainer.isAlive()).isTrue();
      } finally {
        trainer.destroyForcibly().waitFor();
      }
    }
  }

  /**
   * Streams until it is killed or a batch is wrong, in a JVM that knows only the names in a file.
   */
  static final class Trainer {
    public static void main(String[] addresses) throws InterruptedException {
      try (Loader loader = Loader.of(Workers.at(addresses), PLAN)) {
        System.out.println(loader.notices());
        while (epoch(loader).equals(CALM)) {
          Thread.sleep(100);
        }
      }
    }
  }
}
