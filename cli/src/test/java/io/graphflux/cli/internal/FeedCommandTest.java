package io.graphflux.cli.internal;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.graphflux.graph.Graph;
import io.graphflux.internal.Json;
import io.graphflux.live.LiveGraph;
import java.io.BufferedReader;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.memory.RootAllocator;
import org.apache.arrow.vector.ipc.ArrowReader;
import org.apache.arrow.vector.ipc.ArrowStreamReader;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class FeedCommandTest {
  private static final String PLAN =
      "--links edge --fanout 3,3 --negatives 1 --batch-size 20 --linger 60";

  @TempDir Path folder;

  private Path store() {
    return folder.resolve("store");
  }

  /** Edge i has the time i. */
  private Path edges(int count) throws IOException {
    return Files.writeString(
        folder.resolve("events.csv"),
        IntStream.range(0, count)
            .mapToObj(i -> "u" + i % 17 + ",u" + i % 13 + "," + i)
            .collect(joining("\n", "src,dst,time\n", "\n")));
  }

  static long[] times(Path store) {
    try (LiveGraph live = LiveGraph.read(store);
        Graph graph = live.toGraph(live.latest())) {
      return graph.edges().column("time").toLongArray();
    }
  }

  static void awaitEdges(Path store, long count, Process feed) {
    await()
        .atMost(Duration.ofSeconds(60))
        .pollInterval(Duration.ofMillis(10))
        .ignoreExceptions()
        .until(() -> LiveGraph.isLive(store) || !feed.isAlive());
    try (LiveGraph graph = LiveGraph.read(store)) {
      await()
          .atMost(Duration.ofSeconds(60))
          .pollInterval(Duration.ofMillis(5))
          .until(() -> graph.info().edgeCount() >= count || !feed.isAlive());
    }
  }

  @Test
  void aPlainEdgeListMakesAStoreAndCountsOnce() {
    Path file = Call.shared("data/collegemsg/CollegeMsg.txt");
    Json first = Call.json("feed", store(), file, "--json");
    assertThat(first.get("events").int64()).isEqualTo(59_835);
    assertThat(first.get("nodes").int64()).isEqualTo(1899);
    Json again = Call.json("feed", store(), file, "--json");
    assertThat(again.get("events").int64()).isZero();
    assertThat(again.get("edges").int64()).isEqualTo(59_835);
  }

  @Test
  void rejectsAreCountedAndKeptWithTheirPlaceAndText() throws IOException {
    Path file = Files.writeString(folder.resolve("e.csv"), "a,b,1\n=cmd()\u001b\na,c,2\n");
    Json counts = Call.json("feed", store(), file, "--undirected --json --max-rejects 1");
    assertThat(counts.get("rejected").int64()).isEqualTo(1);
    assertThat(counts.get("edges").int64()).isEqualTo(4);
    Json reject = Json.parse(Files.readAllBytes(folder.resolve("store.rejects.jsonl")));
    assertThat(reject.get("place").text()).isEqualTo(file + ", line 2");
    assertThat(reject.get("reason").text()).contains("needs 3");
    assertThat(reject.get("text").text()).isEqualTo("=cmd()\u001b");
  }

  @ParameterizedTest
  @CsvSource({
    "'', 1, 3",
    "--max-rejects 1, 1, 3",
    "--max-rejects 2, 0, 3",
    "--max-rejects 1 --stop-at-reject, 1, 2",
    "--max-rejects 2 --stop-at-reject, 0, 3"
  })
  void aRunWithMoreRejectsThanAllowedFails(String flags, int status, int edges) throws IOException {
    Path file =
        Files.writeString(folder.resolve("e.csv"), "src,dst,time\na,b,0\na\na,c,1\nb\na,d,2\n");
    Call call = Call.of("feed", store(), file, flags);
    assertThat(call.status()).as(call.err()).isEqualTo(status);
    assertThat(times(store())).hasSize(edges);
  }

  @Test
  void aRunThatRejectsAllPrintsItsCountsAndFails() throws IOException {
    Call.output("feed", store(), edges(1));
    Path file = Files.writeString(folder.resolve("e.jsonl"), "{\"src\":1}\n{\"dst\":2}\n");
    Call call = Call.of("feed", store(), file, "--json");
    assertThat(call.status()).isEqualTo(1);
    assertThat(Json.parse(call.bytes()).get("rejected").int64()).isEqualTo(2);
    assertThat(call.err()).contains("store.rejects.jsonl", "--max-rejects");
  }

  @Test
  void aFeedCanStopAtARejectAndGoOnOnceItIsMended() throws IOException {
    String text = "src,dst,time\na,b,0\na,c,1\na,d,soon\na,e,3\n";
    Path file = Files.writeString(folder.resolve("e.csv"), text);
    Call stopped = Call.of("feed", store(), file, "--stop-at-reject");
    assertThat(stopped.status()).isEqualTo(1);
    assertThat(stopped.err()).contains("e.csv, line 4: ");
    assertThat(times(store())).containsExactly(0, 1);
    Files.writeString(file, text.replace("soon", "2"));
    assertThat(Call.of("feed", store(), file).err()).contains("--after-line 3 if it was mended");
    Call.output("feed", store(), file, "--after-line 3");
    assertThat(times(store())).containsExactly(0, 1, 2, 3);
  }

  @Test
  void aFileThatDoesNotFitLeavesAPlainStoreAsItWas() throws IOException {
    Call.output("import", Files.writeString(folder.resolve("old.csv"), "src,dst\na,b\n"), store());
    assertThat(Call.of("feed", store(), edges(3)).err()).contains("has the column \"time\"");
    assertThat(Call.of("feed", store(), folder.resolve("absent.csv")).err())
        .contains("no such file");
    assertThat(LiveGraph.isLive(store())).isFalse();
  }

  @Test
  void replayPrintsWhatTheFeedPrinted() throws IOException {
    List<String> fed =
        Call.output("feed", store(), edges(100), PLAN, "--format digest").lines().toList();
    assertThat(fed).hasSize(5).doesNotHaveDuplicates();
    assertThat(Call.output("replay", store(), "--format digest").lines()).isEqualTo(fed);
    assertThat(
            Call.output("replay", store(), "--format digest --from 2 --limit 2 --follow").lines())
        .isEqualTo(fed.subList(2, 4));
    assertThat(Call.of("replay", store(), "--from 6").err()).contains("past the 5 recorded");
    try (BufferAllocator memory = new RootAllocator();
        ArrowReader stream =
            new ArrowStreamReader(
                new ByteArrayInputStream(Call.of("replay", store(), "--format arrow").bytes()),
                memory)) {
      int count = 0;
      while (stream.loadNextBatch()) {
        count++;
      }
      assertThat(count).isEqualTo(5);
    }
  }

  @Test
  void labelsInATableBecomeTheSeeds() throws IOException {
    Path file =
        Files.writeString(
            folder.resolve("e.csv"), "event,src,dst,fraud\nedge,a,b,\nedge,b,c,\nlabel,b,c,1\n");
    Json batch =
        Call.json("feed", store(), file, "--links edge --fanout 2 --labels fraud --format jsonl");
    assertThat(batch.get("seeds").get("fraud").list(Json::int64)).containsExactly(1L);
  }

  @Test
  void aKilledFeedOfAFileGoesOnWhereItsLogEnds() throws Exception {
    Path file = edges(20_000);
    Process feed = Call.process("feed", store(), file, "--commit-size 5").start();
    try {
      awaitEdges(store(), 100, feed);
    } finally {
      feed.destroyForcibly().waitFor();
    }
    assertThat(times(store()).length).isBetween(100, 19_999);
    Call.output("feed", store(), file);
    assertThat(times(store())).isEqualTo(LongStream.range(0, 20_000).toArray());
  }

  @Test
  void standardInputIsServedAsItComesAndSigtermCommitsTheRest() throws Exception {
    String text = Files.readString(edges(25));
    Process feed = Call.process("feed", store(), "- --port 0 --drain 0 --json", PLAN).start();
    try {
      feed.getOutputStream().write(text.getBytes(UTF_8));
      feed.getOutputStream().flush();
      BufferedReader out = feed.inputReader(UTF_8);
      String address = out.readLine().substring(ListenOptions.READY.length());
      assertThat(Call.output("replay --follow --limit 1 --format digest --workers", address))
          .isEqualTo(Call.output("replay --format digest", store()));
      assertThat(times(store())).hasSize(20);
      feed.toHandle().destroy();
      assertThat(Json.parse(out.readLine().getBytes(UTF_8)).get("batches").int64()).isEqualTo(2);
      feed.waitFor();
      assertThat(times(store())).hasSize(25);
    } finally {
      feed.destroyForcibly().waitFor();
    }
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "|Give either a FILE",
        "e.csv --kafka t|Give either a FILE",
        "--to-end|--kafka",
        "--kafka t|--brokers",
        "e.csv --max-rejects -1|--max-rejects",
        "e.csv --linger -1|--linger",
        "e.csv --keep-serving|--port",
        "e.csv --labels y:huge|int64",
        "e.csv --retain soon|7d"
      })
  void aWrongCallNamesItsFlagAndMakesNoStore(String flags, String advice) {
    Call call = Call.of("feed", store(), flags == null ? "" : flags);
    assertThat(call.status()).isEqualTo(2);
    assertThat(call.err()).contains(advice).hasLineCount(1);
    assertThat(store()).doesNotExist();
  }

  @Test
  void theFileThatIsFedCannotTakeTheRejects() throws IOException {
    Path file = edges(3);
    assertThat(Call.of("feed", store(), file, "--rejects", folder.resolve("./events.csv")).err())
        .contains("cannot take the rejects");
    assertThat(store()).doesNotExist();
  }

  @Test
  void aFeedDoesNotOutrunAShortRetention() throws IOException {
    Call call =
        Call.of(
            "feed", store(), edges(400), PLAN, "--retain-commits 1 --threads 4 --format digest");
    assertThat(call.status()).as(call.err()).isZero();
    assertThat(times(store())).hasSize(400);
  }

  @Test
  void aRecordedBatchNeverShowsIdsAsKeys() throws IOException {
    Path file = edges(3);
    String fed = Call.output("feed", store(), file, PLAN, "--format jsonl");
    assertThat(fed).contains("\"n_id\"").doesNotContain("\"key\"");
    assertThat(Call.output("replay", store())).isEqualTo(fed);
    assertThat(
            Call.output(
                "feed", folder.resolve("other"), file, PLAN, "--columns key --format jsonl"))
        .contains("\"key\":[\"u");
  }
}
