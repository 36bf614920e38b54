package io.graphflux.shard.internal;

import io.graphflux.memory.internal.Block;
import io.graphflux.memory.internal.Reservation;
import java.util.concurrent.CompletableFuture;

/** Sends requests to the shards that this process does not hold. */
public interface OtherShards {
  /**
   * Gives a shard's answer, in a block from the reservation. Cancelling the future ends the call.
   */
  CompletableFuture<Block> ask(int shard, byte[] request, Reservation reservation);

  /** How much memory may hold their hot rows. */
  default long cacheBytes() {
    return 0;
  }
}
