package io.graphflux.shard.internal;

import io.graphflux.GraphFluxException;
import io.graphflux.internal.ByteReader;
import java.nio.BufferUnderflowException;
import java.util.Arrays;
import java.util.Collection;
import java.util.List;
import java.util.function.Function;
import java.util.function.IntToLongFunction;
import java.util.function.IntUnaryOperator;
import java.util.stream.IntStream;

/** Groups row ids by the shard that holds each, keeping their order within a shard. */
final class RowsByShard {
  /** By place among the rows. */
  final int[] shards;

  /** By shard, the places of its rows. */
  private final int[][] places;

  RowsByShard(ShardLayout layout, int count, IntToLongFunction rowAt) {
    shards = new int[count];
    int[] counts = new int[layout.shardCount()];
    for (int i = 0; i < count; i++) {
      shards[i] = layout.shardOf(rowAt.applyAsLong(i));
      counts[shards[i]]++;
    }
    places = Arrays.stream(counts).mapToObj(int[]::new).toArray(int[][]::new);
    for (int i = count - 1; i >= 0; i--) {
      places[shards[i]][--counts[shards[i]]] = i;
    }
  }

  int[] placesIn(int shard) {
    return places[shard];
  }

  /** A value for each of a shard's rows, by its place. */
  int[] take(int shard, IntUnaryOperator valueAt) {
    int[] values = new int[places[shard].length];
    Arrays.setAll(values, i -> valueAt.applyAsInt(places[shard][i]));
    return values;
  }

  /** The shards that have any row of any of these, in order. */
  static List<Integer> shardsOf(ShardLayout layout, Collection<RowsByShard> all) {
    return IntStream.range(0, layout.shardCount())
        .filter(shard -> all.stream().anyMatch(dealt -> dealt.places[shard].length > 0))
        .boxed()
        .toList();
  }

  static void expect(boolean holds, int shard) {
    if (!holds) {
      throw malformed(shard);
    }
  }

  static GraphFluxException malformed(int shard) {
    return new GraphFluxException(
        "The answer of shard "
            + shard
            + " is malformed. Check its store with graphflux info --verify, and run the same"
            + " release on every worker.");
  }

  /** What a function reads from a shard's answer. */
  static <T> T read(ShardCalls.Round round, int shard, Function<ByteReader, T> reader) {
    try {
      return reader.apply(new ByteReader(round.answerOf(shard).buffer()));
    } catch (BufferUnderflowException | IndexOutOfBoundsException e) {
      throw malformed(shard);
    }
  }
}
