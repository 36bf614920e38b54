package io.graphflux.cli.internal;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.graphflux.batch.Batch;
import io.graphflux.feed.Follower;
import io.graphflux.files.EventFile;
import io.graphflux.frame.Column;
import io.graphflux.graph.Graph;
import io.graphflux.live.Event;
import io.graphflux.live.LiveGraph;
import io.graphflux.sample.Plan;
import io.graphflux.store.Store;
import io.graphflux.stream.Loader;
import io.graphflux.transport.Workers;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.time.Duration;
import java.util.List;
import java.util.function.LongSupplier;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

@Tag("slow")
class OperationsTest {
  @TempDir Path folder;

  private static String addressOf(Process process) {
    String line =
        process
            .inputReader(UTF_8)
            .lines()
            .filter(each -> each.startsWith(ListenOptions.READY))
            .findFirst()
            .orElseThrow();
    return line.substring(ListenOptions.READY.length());
  }

  @Test
  void serveFollowsAnImportAndEndsWithStatusZeroOnSigterm() throws Exception {
    Path store = folder.resolve("g");
    Path edges = Files.writeString(folder.resolve("edges.csv"), "src,dst\na,b\n");
    Call.output("import", edges, store);
    Path err = folder.resolve("err");
    Process serve = Call.process("serve", store, "--port 0").redirectError(err.toFile()).start();
    try {
      Workers workers = Workers.at(addressOf(serve));
      Files.writeString(edges, "src,dst\na,b\nb,c\n");
      Call.output("import --overwrite", edges, store);
      await().atMost(Duration.ofSeconds(30)).until(() -> workers.info().edgeCount() == 2);
      serve.toHandle().destroy();
      assertThat(serve.waitFor()).isZero();
      assertThat(err).content().contains("The worker now serves version");
    } finally {
      serve.destroyForcibly();
    }
  }

  @Test
  void aBackupOfAFedStoreGoesOnAtItsOffsets() throws IOException {
    Path events = Files.writeString(folder.resolve("events.csv"), "src,dst\na,b\n");
    Path copy = folder.resolve("copy");
    Call.output("feed", folder.resolve("g"), events);
    assertThat(Call.json("backup --json", folder.resolve("g"), copy).get("edges").int64())
        .isEqualTo(1);
    assertThat(Call.of("backup", folder.resolve("g"), copy).err()).contains("holds something");

    Files.writeString(events, "b,c\n", StandardOpenOption.APPEND);
    assertThat(Call.json("feed --json", copy, events).get("edges").int64()).isEqualTo(2);
  }

  @Test
  void aFilesLagIsTheLinesThatAreNotCommitted() throws IOException {
    Path events =
        Files.writeString(folder.resolve("events.csv"), "src,dst\n0,1\n1,2\n2,3\n3,4\n\n");
    Store.save(Graph.builder().nodes(5).edges(new int[0], new int[0]).build(), folder.resolve("g"));
    try (LiveGraph graph = LiveGraph.open(folder.resolve("g"))) {
      LongSupplier lag =
          () -> graph.history().activity().sourceLag().orElseThrow().amount().getAsLong();
      List<Event> all = EventFile.of(events).events(graph).collectList().block();
      graph.commit(all.subList(0, 1));
      assertThat(lag.getAsLong()).isEqualTo(3);
      graph.commit(all.subList(1, 4));
      assertThat(lag.getAsLong()).isZero();
    }
  }

  /** Each copy of the edges takes over 8 MB, so twelve of them do not fit. */
  @Test
  void aSmallWorkerTakesOneAsOfAfterAnother() throws IOException {
    int count = 1 << 20;
    int[] ends = IntStream.range(0, count).toArray();
    Path store = folder.resolve("g");
    try (Graph graph =
        Graph.builder()
            .nodes(count)
            .edges(ends, ends)
            .edgeColumn("time", Column.of(new long[count]))
            .build()) {
      Store.save(graph, store);
    }
    List<String> words = SharedClasses.command("serve", store.toString(), "--port", "0");
    words.add(words.lastIndexOf("-cp"), "-Xmx96m");
    Process serve =
        new ProcessBuilder(words).redirectError(ProcessBuilder.Redirect.INHERIT).start();
    try {
      Workers workers = Workers.at(addressOf(serve));
      sampleAsOfs(workers);
      LiveGraph.open(store).close();
      await().atMost(Duration.ofSeconds(30)).ignoreExceptions().until(() -> isLive(workers));
      sampleAsOfs(workers);
    } finally {
      serve.destroyForcibly();
    }
  }

  private static boolean isLive(Workers workers) {
    try (Follower follower = Follower.of(workers)) {
      return follower.recorded() == 0;
    }
  }

  private static void sampleAsOfs(Workers workers) {
    for (int time = 1; time <= 12; time++) {
      try (Loader loader = Loader.of(workers, Plan.nodes("all").fanout(1).batchSize(4).asOf(time));
          Batch batch = loader.epoch(0).blockFirst()) {
        assertThat(batch.edges().length()).isEqualTo(4);
      }
    }
  }
}
