package io.graphflux.transport;

import static java.util.Objects.requireNonNull;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.graphflux.batch.Batch;
import io.graphflux.frame.Column;
import io.graphflux.frame.Frame;
import io.graphflux.graph.Graph;
import io.graphflux.graph.internal.RandomGraphs;
import io.graphflux.sample.Plan;
import io.graphflux.stream.Flow;
import io.graphflux.stream.Loader;
import io.graphflux.transport.internal.wire.Address;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

@Tag("slow")
class RemoteTableTest {
  private static final int ROWS = 2000;
  private static final Flow FLOW = Flow.defaults().threads(2);

  private final Graph graph = RandomGraphs.communities(500, 6, 4, 2, 1);

  /** Its table takes 520,000 bytes. */
  private static Plan plan(long seed) {
    Random random = new Random(seed);
    return Plan.nodes()
        .fanout(2)
        .batchSize(100)
        .seedTable(
            Frame.of(
                ROWS,
                Map.of(
                    "key", Column.of(random.ints(ROWS, 0, 500).toArray()),
                    "wide", Column.of(random.longs(32L * ROWS).toArray(), 32))));
  }

  private Worker start(int port, long tableBytes) {
    return Worker.listen(
        graph,
        new InetSocketAddress(InetAddress.getLoopbackAddress(), port),
        FLOW,
        Access.defaults(),
        tableBytes);
  }

  private static List<String> digests(Loader loader, long epoch) {
    return requireNonNull(loader.map(epoch, Batch::digest).collectList().block());
  }

  private List<String> localDigests(Plan plan, long epoch) {
    try (Loader loader = Loader.of(graph, plan)) {
      return digests(loader, epoch);
    }
  }

  @Test
  void aTableIsSentOnceUntilOthersPushItAndItsPlansOut() throws IOException {
    try (Worker worker = start(0, 2_500_000);
        Relay relay = new Relay(worker.address());
        Loader loader =
            Loader.of(Workers.at(relay.address()), plan(0), Flow.defaults().window(4))) {
      Loader.of(Workers.at(relay.address()), plan(0).seed(1)).close();
      assertThat(digests(loader, 0)).isEqualTo(localDigests(plan(0), 0));
      assertThat(relay.uploaded.get() / 520_000).isEqualTo(1);

      List.of(1, 2).forEach(seed -> Loader.of(Workers.at(worker.address()), plan(seed)).close());
      assertThat(digests(loader, 1)).isEqualTo(localDigests(plan(0), 1));
      assertThat(relay.uploaded.get() / 520_000).isEqualTo(2);
    }
  }

  @Test
  void aStreamGoesOnWhenItsTableIsPushedOutInTheMiddle() {
    try (Worker worker = start(0, 1);
        Loader loader = Loader.of(Workers.at(worker.address()), plan(0))) {
      List<String> digests = new ArrayList<>();
      loader.forEach(
          0,
          batch -> {
            digests.add(batch.digest());
            if (batch.number() == 3) {
              Loader.of(Workers.at(worker.address()), plan(1)).close();
            }
          });
      assertThat(digests).isEqualTo(localDigests(plan(0), 0));
    }
  }

  @Test
  void aWorkerThatRestartedGetsTheTableAgain() {
    Worker first = start(0, 1 << 30);
    try (first;
        Loader loader = Loader.of(Workers.at(first.address()), plan(0))) {
      digests(loader, 0);
      first.close();
      try (Worker second = start(Address.parse(first.address()).port(), 1 << 30)) {
        assertThat(second.address()).isEqualTo(first.address());
        assertThat(digests(loader, 1)).isEqualTo(localDigests(plan(0), 1));
      }
    }
  }

  @Test
  void aWorkerThatStopsReadingATableCountsAsSilent() throws IOException {
    Plan large =
        Plan.nodes().seedTable(Frame.of(1 << 22, Map.of("key", Column.of(new long[1 << 22]))));
    try (Worker worker = start(0, 1 << 30);
        Relay relay = new Relay(worker.address())) {
      relay.deafAfter = 100_000;
      assertThatThrownBy(
              () -> Loader.of(Workers.at(relay.address()).timeout(Duration.ofSeconds(2)), large))
          .hasMessageStartingWith("Worker " + relay.address() + ": it was silent");
    }
  }

  @Test
  void aTablePastTheLimitOrLeftBehindIsRefusedBeforeAnythingIsSent() throws IOException {
    Column mebibyte = Column.of(new long[1 << 17]);
    Map<String, Column> columns = new HashMap<>(Map.of("key", mebibyte));
    IntStream.range(0, 256).forEach(i -> columns.put("c" + i, mebibyte));
    try (Worker worker = start(0, 1 << 30);
        Relay relay = new Relay(worker.address())) {
      assertThatThrownBy(
              () ->
                  Loader.of(
                      Workers.at(relay.address()),
                      Plan.nodes().seedTable(Frame.of(1 << 17, columns))))
          .isInstanceOf(IllegalArgumentException.class)
          .hasMessageContainingAll("seedTable", "256.0 MiB");
      assertThatThrownBy(
              () -> Loader.of(Workers.at(relay.address()), Plan.fromJson(plan(0).toJson())))
          .isInstanceOf(IllegalArgumentException.class)
          .hasMessageContainingAll("seedTable", "hash");
      assertThat(relay.uploaded).hasValue(0);
    }
  }

  @Test
  void aReceiptOfAnEarlierReleaseHasNoNotices() throws IOException {
    try (Worker worker = start(0, 1);
        Front front = new Front(worker)) {
      front.onOther =
          answer ->
              answer.send(
                  answer.body().length(), answer.body().replace("\"notices\"", "\"unknown\""));
      try (Loader loader = Loader.of(Workers.at(front.address()), Plan.nodes())) {
        assertThat(loader.notices()).isEmpty();
      }
    }
  }
}
