package io.graphflux.transport;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.graphflux.batch.Batch;
import io.graphflux.graph.Graph;
import io.graphflux.graph.internal.RandomGraphs;
import io.graphflux.internal.Json;
import io.graphflux.sample.Plan;
import io.graphflux.stream.Flow;
import io.graphflux.stream.Loader;
import io.graphflux.stream.SampleSource;
import io.micrometer.core.instrument.Counter;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

@EnabledOnOs(OS.LINUX)
@Tag("slow")
class SharedMemoryTest {
  private static final Graph GRAPH = RandomGraphs.communities(4000, 8, 256, 4, 1);
  private static final Plan PLAN = Plan.nodes("all").fanout(3, 3).batchSize(100);
  private static final List<String> LOCAL = digests(SampleSource.of(GRAPH), Flow.defaults());

  private final MeterRegistry meters = new SimpleMeterRegistry();

  private static List<String> digests(SampleSource source, Flow flow) {
    try (Loader loader = Loader.of(source, PLAN, flow)) {
      List<String> digests = TwoWorkers.epoch(loader);
      assertThat(loader.peakBytes()).isLessThanOrEqualTo(flow.memory());
      return digests;
    }
  }

  private Worker worker(long memory) {
    return Worker.start(GRAPH, 0, Flow.defaults().threads(2).memory(memory).metrics(meters));
  }

  private double sharedBatches() {
    return meters.find("graphflux.worker.shared.batches").counters().stream()
        .mapToDouble(Counter::count)
        .sum();
  }

  private static List<String> segmentsMapped() throws IOException {
    return Files.readAllLines(Path.of("/proc/self/maps")).stream()
        .filter(line -> line.contains("/memfd:graphflux-"))
        .toList();
  }

  private static Json notice(Worker worker, String path, String ticket) throws IOException {
    try (Request request = new Request(worker, "GET " + path, "", "GraphFlux-Share: " + ticket)) {
      return Json.parse(request.body());
    }
  }

  @AfterEach
  void nothingStaysMapped() {
    TwoWorkers.soon().untilAsserted(() -> assertThat(segmentsMapped()).isEmpty());
  }

  @Test
  void onlyNoticesCrossTheSocketAndSegmentsAreReused() throws IOException {
    Set<String> segments = ConcurrentHashMap.newKeySet();
    try (Worker worker = worker(1 << 30);
        Front front = new Front(worker)) {
      front.onBatch =
          answer -> {
            segments.add(Json.parse(answer.body().getBytes(UTF_8)).get("segment").text());
            answer.send();
          };
      assertThat(digests(Workers.at(front.address()), Flow.defaults().window(3))).isEqualTo(LOCAL);
      assertThat(sharedBatches()).isEqualTo(LOCAL.size());
    }
    assertThat(segments).hasSizeLessThan(LOCAL.size() / 2);
  }

  @Test
  void aClientThatOptsOutUsesTheSocket() {
    try (Worker worker = worker(1 << 30)) {
      assertThat(digests(Workers.at(worker.address()).sharedMemory(false), Flow.defaults()))
          .isEqualTo(LOCAL);
      assertThat(sharedBatches()).isZero();
    }
  }

  @Test
  void keptBatchesStayWholeWhileTheRestFallBackToTheSocketAndAfterTheWorkerEnds() {
    List<Batch> kept;
    Worker worker = worker(5 << 20);
    try (worker;
        Loader loader = Loader.of(Workers.at(worker.address()), PLAN)) {
      kept = loader.epoch(0).collectList().block();
      assertThat(sharedBatches()).isBetween(1.0, 5.0);
      worker.close();
      assertThat(kept.stream().map(Batch::digest)).isEqualTo(LOCAL);
      kept.forEach(Batch::close);
    }
  }

  @ParameterizedTest
  @ValueSource(doubles = {1.02, 1.5, 2.2, 3.1})
  void aTightBudgetHoldsAndStillGivesEveryBatch(double batches) {
    long largest;
    try (Loader loader = Loader.of(GRAPH, PLAN)) {
      largest = loader.map(0, Batch::byteSize).reduce(Math::max).block();
    }
    try (Worker worker = worker(1 << 30)) {
      Flow flow = Flow.defaults().window(8).memory((long) (batches * largest));
      assertThat(digests(Workers.at(worker.address()), flow)).isEqualTo(LOCAL);
    }
  }

  @ParameterizedTest
  @CsvSource({
    "'\"pid\":\\d+', '\"pid\":2147483647'",
    "'\"fd\":\\d+', '\"fd\":0'",
    "'\"capacity\":', '\"capacity\":1'"
  })
  void aSegmentThatCannotBeOpenedCostsNoFailure(String field, String wrong) throws IOException {
    try (Worker worker = worker(1 << 30);
        Front front = new Front(worker)) {
      front.onBatch =
          answer -> {
            String body =
                answer.head().contains("json")
                    ? answer.body().replaceFirst(field, wrong)
                    : answer.body();
            answer.send(body.length(), body);
          };
      Flow flow = Flow.defaults().window(2);
      assertThat(digests(Workers.at(front.address()), flow)).isEqualTo(LOCAL);
      assertThat(sharedBatches()).isBetween(1.0, 2.0);
      assertThat(front.plans).as("a worker that is set aside gets the plan again").hasSize(1);
    }
  }

  @Test
  void lostAndFalseNoticesCostOnlyTime() throws IOException {
    AtomicInteger answers = new AtomicInteger();
    try (Worker worker = worker(1 << 30);
        Front front = new Front(worker)) {
      front.onBatch =
          answer -> {
            switch (answers.incrementAndGet() % 16) {
              case 7 -> answer.hangUp();
              case 15 -> {
                String body = answer.body().replaceFirst("\"length\":\\d+", "\"length\":4096");
                answer.send(body.length(), body);
              }
              default -> answer.send();
            }
          };
      assertThat(digests(Workers.at(front.address()), Flow.defaults())).isEqualTo(LOCAL);
    }
    assertThat(answers.get()).isGreaterThan(LOCAL.size());
  }

  @Test
  void aTicketIsGoodOnce() throws IOException {
    try (Worker worker = worker(1 << 30)) {
      String path = Request.firstBatch(worker, PLAN);
      Json first = notice(worker, path, "new");
      String ticket = first.get("ticket").text();
      String segment = first.get("segment").text();

      assertThat(notice(worker, path, ticket).get("segment").text()).isEqualTo(segment);
      assertThat(notice(worker, path, ticket).get("segment").text()).isNotEqualTo(segment);
    }
  }

  @Test
  void theWorkerLetsGoOfWhatAVanishedClientHeld() throws IOException {
    try (Worker worker = worker(1 << 30)) {
      notice(worker, Request.firstBatch(worker, PLAN), "new");
      assertThat(segmentsMapped()).hasSize(1);
      nothingStaysMapped();
    }
  }
}
