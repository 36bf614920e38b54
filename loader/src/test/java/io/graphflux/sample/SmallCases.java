package io.graphflux.sample;

import static org.assertj.core.api.Assertions.assertThat;

import io.graphflux.Fixtures;
import io.graphflux.batch.Batch;
import io.graphflux.frame.Column;
import io.graphflux.frame.ColumnType;
import io.graphflux.frame.Frame;
import io.graphflux.graph.Graph;
import io.graphflux.graph.Relation;
import io.graphflux.shard.ShardedStore;
import io.graphflux.stream.Loader;
import io.graphflux.stream.SampleSource;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.LocalDate;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.junit.jupiter.api.io.TempDir;

/** For tests on a few nodes, each of whose batches is made from shards too. */
abstract class SmallCases {
  static final Relation EDGE = Relation.DEFAULT;

  @TempDir Path folder;

  /** The only batch, which two shards must give too. */
  Batch only(Graph graph, Plan plan) {
    List<Batch> batches = Fixtures.batches(graph, plan);
    assertThat(batches).hasSize(1);
    Path store = folder.resolve(graph.info().version());
    if (!Files.exists(store)) {
      ShardedStore.save(graph, store, 2);
    }
    try (ShardedStore shards = ShardedStore.open(store);
        Loader loader = Loader.of(SampleSource.of(shards), plan)) {
      loader.forEach(0, batch -> assertThat(batch.digest()).isEqualTo(batches.get(0).digest()));
      assertThat(loader.notices()).isEqualTo(notices(graph, plan));
    }
    return batches.get(0);
  }

  static List<String> notices(Graph graph, Plan plan) {
    try (Loader loader = Loader.of(graph, plan)) {
      return loader.notices();
    }
  }

  static int[] nodes(Batch batch, String column) {
    return batch.nodes().column(column).toIntArray();
  }

  static int[] edgeIds(Batch batch) {
    return batch.edges().column("e_id").toIntArray();
  }

  static int[] negatives(Batch batch, String type) {
    int[] ids = batch.nodes(type).column("n_id").toIntArray();
    return Arrays.stream(batch.dstNegIndex().toIntArray()).map(at -> ids[at]).toArray();
  }

  static Plan triplets(Plan links) {
    return links.negatives(60).negativeMode(NegativeMode.TRIPLET);
  }

  static Plan centreAt(long time) {
    return Plan.nodes()
        .seedTable(Frame.of(1, Map.of("key", Column.of(new int[1]), "time", longs(time))))
        .time("time")
        .fanout(-1);
  }

  static Column longs(long... values) {
    return Column.of(values);
  }

  static Column dates(String... days) {
    ByteBuffer bytes = ByteBuffer.allocate(8 * days.length).order(ByteOrder.LITTLE_ENDIAN);
    Stream.of(days).forEach(day -> bytes.putLong(LocalDate.parse(day).toEpochDay() * 86_400));
    return Column.of(ColumnType.time(TimeUnit.SECONDS), bytes.flip());
  }
}
