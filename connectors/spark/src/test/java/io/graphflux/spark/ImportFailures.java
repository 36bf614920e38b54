package io.graphflux.spark;

import static io.graphflux.spark.ImportSession.rows;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.graphflux.graph.GraphInfo;
import io.graphflux.shard.ShardedStore;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;
import org.apache.spark.sql.SparkSession;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Tests that {@link SparkImportTest} runs in its session, which takes seconds to start. */
abstract class ImportFailures {
  @TempDir Path folder;

  abstract Path localDisk();

  private String troubled() {
    return "troubled:" + folder.toUri().getPath();
  }

  private SparkImport job(int value) {
    return SparkImport.of(SparkTable.nodes(rows(6, "id", value + " as c"))).shards(2);
  }

  @AfterEach
  void calm() {
    TroubledFiles.hook = step -> {};
    SparkSession.active().conf().unset("fs.AbstractFileSystem.troubled.impl");
  }

  private void assertHoldsOnly(GraphInfo info) throws IOException {
    assertThat(ImportSession.names(folder))
        .map(name -> name.replaceAll("\\.[0-9a-f]{16}$", ""))
        .containsExactly("graph.json", "shard-0", "shard-1");
    try (ShardedStore shards = ShardedStore.open(folder);
        Stream<Path> local = Files.walk(localDisk())) {
      shards.verify();
      assertThat(shards.info().version()).isEqualTo(info.version());
      assertThat(local)
          .noneMatch(file -> file.getFileName().toString().matches("(shard|scratch)-.*"));
    }
  }

  @Test
  void aTaskThatFailsOnceLeavesNoTrace() throws IOException {
    // As when its executor is lost, the first attempt cannot even remove what it has uploaded.
    AtomicInteger files = new AtomicInteger();
    AtomicInteger deletes = new AtomicInteger();
    TroubledFiles.hook =
        step -> {
          if (step.matches("create .*/shard-1\\..*")
              ? files.incrementAndGet() == 2
              : step.startsWith("delete") && deletes.incrementAndGet() == 1) {
            throw new IOException("the network is down");
          }
        };
    GraphInfo retried = job(1).into(troubled());

    assertThat(deletes).hasValue(2);
    assertHoldsOnly(retried);
    assertThatThrownBy(() -> job(1).into(troubled())).hasMessageContaining("overwrite(true)");
    GraphInfo again = job(1).overwrite(true).into(troubled());
    assertThat(again.version()).isEqualTo(retried.version());
    assertHoldsOnly(again);
  }

  @Test
  void aFailedImportKeepsTheOldStore() throws IOException {
    GraphInfo old = job(1).into(troubled());
    TroubledFiles.hook =
        step -> {
          if (step.matches("create .*/shard-1\\..*")) {
            throw new IOException("the quota is used up");
          }
        };

    assertThatThrownBy(() -> job(2).overwrite(true).into(troubled()))
        .hasMessageContainingAll("Cannot write troubled:", "the quota is used up");
    // The other task may outlive the job, and then removes its own folder.
    await().ignoreExceptions().untilAsserted(() -> assertHoldsOnly(old));

    TroubledFiles.hook = step -> {};
    SparkSession.active()
        .conf()
        .set("fs.AbstractFileSystem.troubled.impl", TroubledFiles.Context.class.getName());
    assertHoldsOnly(job(2).overwrite(true).into(troubled()));
  }

  @Test
  void aTaskThatOutlivesItsImportRemovesItsFolder() throws IOException {
    Path next = folder.resolve("graph.json.next");
    TroubledFiles.hook =
        step -> {
          if (step.contains("/shard-")) {
            Files.writeString(next, "another import's token");
          }
        };

    assertThatThrownBy(() -> job(1).shards(1).into(troubled()))
        .hasMessageContaining("Another import has taken");
    assertThat(ImportSession.names(folder)).containsExactly("graph.json.next");
  }

  @Test
  void aFolderOfOtherFilesIsLeftAlone() throws IOException {
    Files.writeString(folder.resolve("notes.txt"), "mine");

    assertThatThrownBy(() -> job(1).overwrite(true).into(troubled()))
        .hasMessageContaining("holds other files");
    assertThat(ImportSession.names(folder)).containsExactly("notes.txt");
  }
}
