package io.graphflux.shard.internal;

import static java.util.Objects.requireNonNull;

import io.graphflux.GraphFluxException;
import io.graphflux.internal.ByteWriter;
import io.graphflux.memory.internal.Block;
import io.graphflux.memory.internal.BlockPool;
import io.graphflux.memory.internal.Region;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Sends one request to each of some shards in parallel, and waits for all answers. */
final class ShardCalls implements AutoCloseable {
  private final int shardCount;
  private final @Nullable HeldShards held;
  private final OtherShards others;

  /**
   * No limit of its own: a sampling thread has one round open at a time, and that is about one
   * batch.
   */
  private final BlockPool pool = new BlockPool(Long.MAX_VALUE, this::freeIfClosed);

  private volatile boolean keepsBlocks = true;

  ShardCalls(int shardCount, @Nullable HeldShards held, OtherShards others) {
    this.shardCount = shardCount;
    this.held = held;
    this.others = others;
  }

  boolean holds(int shard) {
    return held != null && held.holds(shard);
  }

  /** The answers to one round, which owns every block that any attempt took. */
  final class Round implements AutoCloseable {
    private final Map<Integer, Region> answers = new HashMap<>();
    private final List<Block> blocks = new ArrayList<>();
    private boolean closed;

    Region answerOf(int shard) {
      return requireNonNull(answers.get(shard));
    }

    private synchronized @Nullable Block reserve(long size) {
      Block block = closed ? null : pool.tryReserve(size);
      if (block != null) {
        blocks.add(block);
      }
      return block;
    }

    @Override
    public synchronized void close() {
      closed = true;
      blocks.forEach(Block::close);
    }
  }

  /** The held shards answer on this thread, while the others work. The caller closes the result. */
  Round ask(Map<Integer, ByteWriter> requests) {
    Round round = new Round();
    Map<Integer, CompletableFuture<Block>> calls = new TreeMap<>();
    try {
      requests.forEach(
          (shard, request) -> {
            if (!holds(shard)) {
              calls.put(shard, others.ask(shard, request.toBytes(), round::reserve));
            }
          });
      requests.forEach(
          (shard, request) -> {
            if (held != null && held.holds(shard)) {
              round.answers.put(
                  shard,
                  requireNonNull(held.answerHere(shard, request.toBytes(), round::reserve))
                      .region());
            }
          });
      calls.forEach((shard, call) -> round.answers.put(shard, await(call).region()));
      return round;
    } catch (RuntimeException | Error e) {
      calls.values().forEach(call -> call.cancel(true));
      round.close();
      throw e;
    }
  }

  Round askAll(ByteWriter request) {
    return ask(
        IntStream.range(0, shardCount)
            .boxed()
            .collect(Collectors.toMap(shard -> shard, shard -> request)));
  }

  private static Block await(CompletableFuture<Block> call) {
    try {
      return call.get();
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new GraphFluxException("The wait for a shard was interrupted.", e);
    } catch (ExecutionException e) {
      throw e.getCause() instanceof RuntimeException known
          ? known
          : new GraphFluxException("A shard failed: " + e.getCause(), e);
    }
  }

  private void freeIfClosed() {
    if (!keepsBlocks) {
      pool.shrinkTo(0);
    }
  }

  /** A batch that is being made may still ask. Its blocks are freed as they return. */
  @Override
  public void close() {
    keepsBlocks = false;
    freeIfClosed();
  }
}
