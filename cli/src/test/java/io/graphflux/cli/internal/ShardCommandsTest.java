package io.graphflux.cli.internal;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import io.graphflux.internal.Json;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ShardCommandsTest {
  @TempDir Path folder;

  private Path edges() throws IOException {
    return Files.writeString(
        folder.resolve("edges.csv"),
        IntStream.range(0, 200)
            .mapToObj(i -> "u" + i % 31 + ",u" + i * i % 29 + "," + i)
            .collect(joining("\n", "src,dst,time\n", "\n")));
  }

  private static long shardFolders(Path store) throws IOException {
    try (Stream<Path> files = Files.list(store)) {
      return files.filter(Files::isDirectory).count();
    }
  }

  @Test
  void aStoreOfAnyNumberOfShardsIsDescribedAndSampledAsTheWholeOne() throws IOException {
    Path store = folder.resolve("store");
    String plan = "--links edge --negatives 1 --time time --batch-size 50 --format jsonl";
    Call.output("import", edges(), store);
    String whole = Call.output("sample", store, plan);
    String version = Call.json("info", store, "--json").get("version").text();

    for (int shards : new int[] {5, 2}) {
      Call.output("import", edges(), store, "--overwrite --shards " + shards);
      Json info = Call.json("info", store, "--json --verify");
      assertThat(info.get("version").text()).isEqualTo(version);
      assertThat(info.get("shards").get("count").int64())
          .isEqualTo(shards)
          .isEqualTo(shardFolders(store));
      assertThat(Call.output("sample", store, plan)).isEqualTo(whole);
    }
    Call.output("import", edges(), store, "--overwrite");
    assertThat(shardFolders(store)).isZero();
  }

  @Test
  void aCallThatDoesNotFitShardsSaysWhy() throws IOException {
    Path store = folder.resolve("store");
    assertThat(Call.of("import", edges(), store, "--shards 0").err())
        .contains("--shards", "from 1 to 4,096");
    Call.output("import", edges(), store, "--shards 2");

    assertThat(Call.of("serve", store, "--shard 0").err())
        .contains("holds 1 of 2 shards", "--peers");
    assertThat(Call.of("serve", store, "--shard 2").err()).contains("--shard", "from 0 to 1");
    assertThat(Call.of("split", store, "--train 0.5").err()).contains("is sharded").hasLineCount(1);
    assertThat(Call.of("feed", store, edges()).err()).contains("is sharded");
    assertThat(Call.of("export", store, folder.resolve("out"), "--to csv").err())
        .contains("is sharded");
    assertThat(Call.json("info", store, "--json --verify").get("edges").int64()).isEqualTo(200);
  }
}
