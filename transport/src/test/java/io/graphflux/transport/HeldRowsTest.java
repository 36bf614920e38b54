package io.graphflux.transport;

import static org.assertj.core.api.Assertions.assertThat;

import io.graphflux.batch.Batch;
import io.graphflux.graph.Graph;
import io.graphflux.graph.internal.RandomGraphs;
import io.graphflux.internal.Mix;
import io.graphflux.memory.internal.Values;
import io.graphflux.sample.Plan;
import io.graphflux.sample.internal.block.HeldRows;
import io.graphflux.sample.internal.block.SampleBlock;
import io.graphflux.sample.internal.block.SampleField;
import io.graphflux.sample.internal.block.Scope;
import io.graphflux.stream.Flow;
import io.graphflux.stream.Loader;
import io.graphflux.stream.internal.Pull;
import io.graphflux.transport.internal.wire.Address;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.IntStream;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;
import org.junit.jupiter.api.Test;

/** What a worker leaves out for a trainer that holds rows. */
class HeldRowsTest {
  private static final Graph GRAPH = RandomGraphs.communities(500, 6, 4, 2, 1);
  private static final Plan PLAN = Plan.nodes("all").fanout(3).batchSize(100);

  private static HeldRows holdingX(String version) {
    return new HeldRows(List.of(new HeldRows.Entry("node", "x", version, 500, null)));
  }

  @Property(tries = 60, seed = "6")
  void aSampleLacksExactlyTheHeldRowsOfAnyPlan(@ForAll("seeds") long seed) {
    Random random = new Random(Mix.scramble(seed));
    try (Graph graph = EveryKindTest.timedGraph(seed, random);
        Worker worker = Worker.start(graph, 0)) {
      Plan plan = EveryKindTest.anyPlan(graph, random).seed(seed);
      List<HeldRows.Entry> entries = new ArrayList<>();
      graph
          .info()
          .nodeTypes()
          .forEach(
              (type, nodes) ->
                  nodes
                      .columns()
                      .keySet()
                      .forEach(
                          name -> {
                            int count = random.nextInt((int) nodes.count() + 1);
                            BitSet rows =
                                BitSet.valueOf(random.longs(count / 64 + 1).toArray())
                                    .get(0, count);
                            entries.add(
                                new HeldRows.Entry(
                                    type,
                                    name,
                                    graph.info().version(),
                                    count,
                                    random.nextBoolean() ? rows : null));
                          }));
      HeldRows held = new HeldRows(entries);
      try (Loader local = Loader.of(graph, plan);
          Loader remote = Loader.of(Workers.at(worker.address()), plan);
          Pull<Batch> wholes = local.open(0, 1)) {
        Pull.forEach(
            () -> remote.open(remote.position(0, 0), 1, () -> held),
            batch -> {
              try (Batch whole = wholes.take()) {
                batch
                    .sample()
                    .fetchHeldFrom(field -> checked(batch.sample(), whole.sample(), field));
                assertThat(batch.sample().schema().held()).isSameAs(held);
                assertThat(batch.digest()).isEqualTo(whole.digest());
              }
            });
      }
    }
  }

  /** The whole column, once the sample is seen to have just the rows of it that are not held. */
  private static Values checked(SampleBlock sample, SampleBlock whole, SampleField field) {
    HeldRows.Entry entry = sample.schema().heldOf(field).orElseThrow();
    int[] ids = whole.column(Scope.NODES, field.owner(), "n_id").toIntArray();
    int[] expected =
        IntStream.range(0, ids.length)
            .filter(
                i -> ids[i] >= entry.count() || (entry.rows() != null && !entry.rows().get(ids[i])))
            .toArray();
    assertThat(sample.column(Scope.MISSED, field.owner(), field.name()).toIntArray())
        .isEqualTo(expected);
    Values all = whole.column(field).values();
    for (int i = 0; i < expected.length; i++) {
      assertThat(sample.missed(field).rows().row(i).toByteArray())
          .isEqualTo(all.row(expected[i]).toByteArray());
    }
    return all;
  }

  @Provide
  Arbitrary<Long> seeds() {
    return Arbitraries.randomValue(Random::nextLong);
  }

  /** For each batch, how many rows of x it has; -1 if it is whole. */
  private static List<Long> rowsSent(Loader loader, HeldRows held) {
    List<Long> sent = new ArrayList<>();
    Pull.forEach(
        () -> loader.open(loader.position(0, 0), 1, () -> held),
        batch ->
            sent.add(
                batch.sample().heldFields().stream()
                    .mapToLong(field -> batch.sample().missed(field).rows().count())
                    .findFirst()
                    .orElse(-1)));
    return sent;
  }

  @Test
  void rowsOfAnotherVersionAreAllSent() {
    try (Worker worker = Worker.start(GRAPH, 0);
        Loader loader = Loader.of(Workers.at(worker.address()), PLAN)) {
      assertThat(rowsSent(loader, holdingX(GRAPH.info().version()))).hasSize(5).containsOnly(0L);
      assertThat(rowsSent(loader, holdingX("0-abc"))).allMatch(rows -> rows > 100);
    }
  }

  @Test
  void aWorkerThatHasForgottenSendsAWholeSampleAndIsToldAgain() {
    HeldRows held = holdingX(GRAPH.info().version());
    Worker first = Worker.start(GRAPH, 0);
    try (first;
        Loader loader = Loader.of(Workers.at(first.address()), PLAN, Flow.defaults().window(1))) {
      rowsSent(loader, held);
      first.close();
      try (Worker restarted = Worker.start(GRAPH, Address.parse(first.address()).port())) {
        assertThat(rowsSent(loader, held)).as(restarted.address()).startsWith(-1L).endsWith(0L);
      }
    }
  }

  @Test
  void malformedRequestsAreRefusedWithTheirCause() throws IOException {
    String zero = "\0".repeat(8);
    try (Worker worker = Worker.start(GRAPH, 0)) {
      Map.of(
              List.of("POST /v1/rows?type=node&column=x", "123"), "8 bytes each",
              List.of("POST /v1/rows?type=node", zero), "type and column",
              List.of("POST /v1/rows?type=node&column=x", "\1".repeat(8)), "from 0 to 499",
              List.of("POST /v1/rows?type=node&column=x&graph=0-abc", zero), "409 conflict",
              List.of("PUT /v1/held/abc", "{\"columns\": []}"), "has the hash",
              List.of("PUT /v1/held/abc", "{\"columns\": [{\"type\": 1}]}"), "400 bad request")
          .forEach((request, cause) -> assertThat(answer(worker, request)).contains(cause));
      assertThat(
              Request.answer(
                  worker, "POST /v1/rows?type=node&column=x", "", "Content-Length: 16777224"))
          .contains("413", "16.0 MiB");
      assertThat(Request.answer(worker, "POST /v1/rows?type=node&column=x", zero))
          .contains("200 ok", "content-length: 16");
    }
  }

  private static String answer(Worker worker, List<String> lineAndBody) {
    try {
      return Request.answer(worker, lineAndBody.get(0), lineAndBody.get(1));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
