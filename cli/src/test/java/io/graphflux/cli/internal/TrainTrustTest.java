package io.graphflux.cli.internal;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.graphflux.batch.Position;
import io.graphflux.frame.Column;
import io.graphflux.graph.Graph;
import io.graphflux.sample.Plan;
import io.graphflux.split.EdgeSplit;
import io.graphflux.store.Store;
import io.graphflux.store.internal.PartialFiles;
import io.graphflux.stream.Loader;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.UUID;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A run learns what its data says, and reports scores of what it was given. */
class TrainTrustTest extends ServedGraphs {
  /** An edge's class is in its edge_attr, and in nothing that its ends have. */
  private Path payments(boolean named) {
    long[] classes = new Random(1).longs(2400, 0, 2).toArray();
    Path store = folder.resolve("payments");
    Store.save(
        EdgeSplit.byRatio(0.6, 0.2)
            .applyTo(
                Learnable.papers().toBuilder()
                    .edgeColumn(
                        "y",
                        Column.of(classes)
                            .withClasses(named ? List.of("fair", "fraud") : List.of()))
                    .edgeColumn(
                        "edge_attr",
                        Column.of(
                            Arrays.stream(classes)
                                .flatMap(y -> LongStream.of(y, 1 - y))
                                .asDoubleStream()
                                .toArray(),
                            2))
                    .build()),
        store);
    return store;
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void linksThatHaveClassesAreClassifiedWithTheirFeatures(boolean named) throws IOException {
    Path store = payments(named);

    assertThat(train(store, "--links edge --fanout 2").get("test_accuracy").asDouble())
        .isGreaterThan(0.95);

    assertThat(predict(store, "--seeds test"))
        .extracting(row -> row.getField("class"))
        .containsOnly(named ? new String[] {"fair", "fraud"} : new String[] {"0", "1"});
    assertThat(
            predicting(store, "--visible train --seed-table", table("src,dst", 2, row -> "p1,p2"))
                .err())
        .contains("edge_attr of 2 numbers");
  }

  @Test
  void withNegativesItLearnsWhichLinksExistAndSaysSo() {
    Call call = training(payments(true), "--links edge --fanout 2 --negatives 1");
    assertThat(call.out()).contains("test_auc");
    assertThat(call.err()).contains("and not their y");
  }

  @ParameterizedTest
  @ValueSource(ints = {0, 1})
  void ranksAreRefusedSinceTheyWouldLearnApart(int rank) {
    Call call = training(stores.resolve("papers"), "--world-size 2 --rank " + rank);
    assertThat(call.status()).isEqualTo(2);
    assertThat(call.err()).contains("DDP");
  }

  @Test
  void aCheckpointDoesNotLendItsScoresToAnotherEvaluation() {
    Graph papers = Learnable.papers();
    Path other = folder.resolve("other");
    Store.save(
        papers.toBuilder()
            .split("val", papers.split("node", "test").toIntArray())
            .split("test", papers.split("node", "val").toIntArray())
            .build(),
        other);
    Path run = folder.resolve("run");
    training(stores.resolve("papers"), "--checkpoint", run).out();

    for (Call call :
        List.of(
            training(other, "--checkpoint", run),
            training(stores.resolve("papers"), "--eval-fanout 1,1 --checkpoint", run))) {
      assertThat(call.status()).isEqualTo(2);
      assertThat(call.err()).contains("another val or test");
    }
    assertThat(training(stores.resolve("papers"), "--checkpoint", run).status()).isZero();
  }

  @Test
  void learntVectorsAreNotGivenToOtherNodes() throws IOException {
    train(stores.resolve("users"), "--fanout 2");
    Path grown = folder.resolve("grown");
    Path renumbered = folder.resolve("renumbered");
    Store.save(
        Learnable.movies().toBuilder().nodeColumn("movie", "year", Column.of(new int[60])).build(),
        grown);
    Store.save(
        Learnable.movies().toBuilder()
            .nodeColumn(
                "user",
                "key",
                Column.of(IntStream.range(0, 90).mapToObj(id -> "u" + (89 - id)).toList()))
            .build(),
        renumbered);

    assertThat(predict(grown)).isNotEmpty();
    assertThat(predicting(renumbered).err()).contains("other keys at those ids");
  }

  @Test
  void whatAKilledRunLeftWhileItSavedIsRemovedByTheNext() throws Exception {
    Process ended = new ProcessBuilder("true").start();
    ended.waitFor();
    Path left =
        Files.createFile(
            folder.resolve(".saved.model.partial-" + ended.pid() + "-1-" + UUID.randomUUID()));
    Path beingWritten = Files.createFile(PartialFiles.beside(folder.resolve("other.model")));
    Path alsoBeingWritten =
        Files.createFile(
            folder.resolve(beingWritten.getFileName().toString().replace("other", "saved")));
    Path usersOwn = Files.createFile(folder.resolve(".saved.model.partial-notes"));

    train(stores.resolve("papers"));

    assertThat(left).doesNotExist();
    assertThat(List.of(beingWritten, alsoBeingWritten, usersOwn)).allMatch(Files::exists);
  }

  @Test
  void aPositionWithAnyCharacterChangedIsRefusedAndOneOfVersionOneIsRead() {
    try (Loader loader = Loader.of(Learnable.papers(), Plan.nodes().batchSize(4))) {
      Position position = loader.position(12, 34);
      String json = position.toJson();
      for (int at = 0; at < json.length(); at++) {
        String changed =
            json.substring(0, at) + (char) (json.charAt(at) ^ 1) + json.substring(at + 1);
        assertThatThrownBy(() -> Position.fromJson(changed), changed)
            .hasMessageContaining("cannot be read");
      }
      assertThat(
              Position.fromJson(
                  json.replace("\"version\":2", "\"version\":1")
                      .replaceFirst(",\"checksum\":\"\\w+\"", "")))
          .isEqualTo(position);
    }
  }
}
