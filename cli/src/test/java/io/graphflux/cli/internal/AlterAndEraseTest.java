package io.graphflux.cli.internal;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.graphflux.internal.Json;
import io.graphflux.live.LiveGraph;
import java.io.BufferedWriter;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

@Tag("slow")
class AlterAndEraseTest {
  @TempDir Path folder;

  private String allBytes() throws IOException {
    StringBuilder bytes = new StringBuilder();
    try (Stream<Path> all = Files.walk(folder)) {
      for (Path file : all.filter(Files::isRegularFile).toList()) {
        bytes.append(Files.readString(file, ISO_8859_1));
      }
    }
    return bytes.toString();
  }

  private Path imported() throws IOException {
    Path edges = Files.writeString(folder.resolve("edges.csv"), "src,dst,amount\nbob,cy,1.5\n");
    Call.output("import", edges, folder.resolve("g"));
    Files.delete(edges);
    return folder.resolve("g");
  }

  private static void send(Process feeder, Path store, long edges, String... lines)
      throws Exception {
    feeder
        .getOutputStream()
        .write((String.join("\n", lines).replace('\'', '"') + "\n").getBytes(UTF_8));
    feeder.getOutputStream().flush();
    while (Call.json("info --json", store).get("edges").int64() != edges) {
      assertThat(feeder.isAlive()).isTrue();
      Thread.sleep(20);
    }
  }

  @Test
  void bothWorkWhileAnotherProcessFeeds() throws Exception {
    Path store = imported();
    Path rejects = folder.resolve("bad.jsonl");
    Process feeder =
        Call.process("feed", store, "- --max-rejects 9 --rejects", rejects)
            .redirectError(ProcessBuilder.Redirect.DISCARD)
            .start();
    try {
      send(
          feeder,
          store,
          2,
          "{'src': 'zo\\u00eb-k', 'dst': 'bob', 'amount': 'much'}",
          "{'src': 'zoë-k_2', 'dst': 'bob', 'amount': 'more'}",
          "{'src': 'zoë-k', 'dst': 'bob', 'amount': 2}");
      Call.output(
          "alter",
          store,
          "--add-column edge=memo:text --add-column node=tier:category --add-class node=tier:gold");
      send(
          feeder,
          store,
          3,
          "[{'key': 'cy', 'tier': 'silver'}, {'src': 'cy', 'dst': 'zoë-k', 'memo': 'a secret'}]");
      assertThat(allBytes()).contains("a secret", "u00eb-k");

      assertThat(Call.output("erase --json", store, "--keys zoë-k"))
          .startsWith("{\"erased\":1,\"rejects\":1,");

      send(
          feeder,
          store,
          2,
          "{'src': 'cy', 'dst': 'nobody', 'x': 1}",
          "{'src': 'cy', 'dst': 'bob'}");
      feeder.getOutputStream().close();
      assertThat(feeder.waitFor()).isZero();
    } finally {
      feeder.destroyForcibly();
    }
    assertThat(allBytes().replace("-k_2", ""))
        .doesNotContain("a secret", "u00eb-k", new String("ë-k".getBytes(UTF_8), ISO_8859_1));
    assertThat(Files.readAllLines(rejects))
        .map(line -> Json.parse(line.getBytes(UTF_8)).get("reason").text())
        .satisfiesExactly(
            reason -> assertThat(reason).isEqualTo("erased"),
            reason -> assertThat(reason).contains("\"more\""),
            reason -> assertThat(reason).contains("\"x\""));
    assertThat(Call.output("info --verify", store))
        .contains("2 nodes, and the ids of 1 deleted", "2 classes (gold, silver)");
  }

  @Test
  void aKeyThatIsNowhereFailsAfterTheOthersAreErased() throws IOException {
    Path store = imported();

    Call call = Call.of("erase", store, "--keys bob,bbo");

    assertThat(call.status()).isEqualTo(Main.FAILURE);
    assertThat(call.err()).contains("is a live store now", "the key bbo", "--missing-ok");
    assertThat(allBytes()).doesNotContain("bob");
    assertThat(Call.output("erase", store, "--keys bob --missing-ok")).contains("Keys erased");
  }

  @Test
  void rejectsAreFoundThoughTheStoreWasRenamed() throws IOException {
    Path store = imported();
    Path events = Files.writeString(folder.resolve("e.csv"), "src,dst,amount\nbob,cy,much\n");
    Call.output("feed", store, events, "--max-rejects 1");
    Files.delete(events);

    Call.output("erase", Files.move(store, folder.resolve("renamed")), "--keys bob");

    assertThat(allBytes()).doesNotContain("bob");
  }

  @Test
  void aKeyWithEscapesIsFoundInAMalformedEvent() throws IOException {
    Path store = imported();
    Path events =
        Files.writeString(
            folder.resolve("e.jsonl"),
            """
            {"src": "bob", "dst": "cy"}
            {"src": "zo\\u00eb\\ud83d\\ude00", "dst": "cy",
            {"src": "shop\\/tea", "dst": "cy",
            """);
    Call.output("feed", store, events, "--max-rejects 2");
    Files.delete(events);

    Call.output("erase", store, "--keys zoë😀,shop/tea");

    assertThat(allBytes()).doesNotContain("u00eb", "/tea");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "alter | Say what to add",
        "alter --add-column risk:float32 | takes TYPE=NAME:DTYPE",
        "alter --add-column node=risk:real | There are: float16",
        "alter --add-column node=risk:float32[wide] | A shape is numbers",
        "alter --add-column node=tier:category | --add-class node=tier:CLASS",
        "alter --add-column user=risk:float32 | There are: node, node:edge:node",
        "alter --add-column edge=event:text | has a meaning in events",
        "erase | Name the nodes with --keys",
        "erase --keys bob --node-type user | no node type",
        "erase --keys bob --keep amount | only columns of times"
      })
  void aWrongCallNamesTheCauseAndLeavesAFixedStoreFixed(String words, String cause)
      throws IOException {
    Path store = imported();

    Call call = Call.of(words, store);

    assertThat(call.status()).isEqualTo(Main.WRONG_CALL);
    assertThat(call.err()).contains(cause);
    assertThat(LiveGraph.isLive(store)).isFalse();
  }

  @Test
  void retainedUpdatesAreNotBoundByTheHeap() throws Exception {
    Path events = folder.resolve("updates.csv");
    try (BufferedWriter out = Files.newBufferedWriter(events)) {
      out.write("key,score\n");
      for (int update = 0; update < 1_900_000; update++) {
        out.write("k" + update % 1000 + "," + update + "\n");
      }
    }
    ProcessBuilder feed = Call.process("feed", folder.resolve("g"), events);
    feed.command().add(feed.command().indexOf("-cp"), "-Xmx64m");

    assertThat(Call.run(feed).out()).contains("1,900,000");
    assertThat(Call.output("sample", folder.resolve("g"), "--keys k7 --columns score"))
        .contains("1899007");
    assertThat(Call.output("sample", folder.resolve("g"), "--keys k7 --columns score --commit 1"))
        .doesNotContain("1899007");
  }
}
