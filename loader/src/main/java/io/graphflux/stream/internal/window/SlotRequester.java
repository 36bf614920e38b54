package io.graphflux.stream.internal.window;

import io.graphflux.memory.internal.Block;
import io.graphflux.memory.internal.Memory;
import io.graphflux.sample.internal.block.HeldRows;
import io.graphflux.stream.internal.source.Adopter;
import io.graphflux.stream.internal.source.Requester;
import io.graphflux.stream.internal.source.Stage;
import java.util.Optional;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** The {@link Requester} for one batch of a {@link Window}. */
final class SlotRequester implements Requester, Adopter {
  final Slot slot;
  final long start = System.nanoTime();
  private final Window window;
  private final Budget budget;
  private final HeldRows leftOut;
  private final LongAdder queued = new LongAdder();
  private final LongAdder served = new LongAdder();

  SlotRequester(Slot slot, Window window, Budget budget, HeldRows leftOut) {
    this.slot = slot;
    this.window = window;
    this.budget = budget;
    this.leftOut = leftOut;
  }

  RequestTimes trip(long latency) {
    long delay = latency - queued.sum() - served.sum();
    return new RequestTimes(served.sum(), Math.max(0, delay));
  }

  @Override
  public @Nullable Block reserve(long bytes) {
    return window.reserve(slot, bytes, null);
  }

  /** A slot that was given its block ahead must use it, or it might be dropped for ever. */
  @Override
  public Optional<Adopter> adopter() {
    synchronized (budget) {
      return slot.block == null && budget.hasRoomToAdopt() ? Optional.of(this) : Optional.empty();
    }
  }

  @Override
  public Optional<Memory> spare(Predicate<Memory> wanted) {
    return budget.pool().removeIdle(wanted);
  }

  @Override
  public @Nullable Block adopt(Memory memory, long bytes) {
    return window.reserve(slot, bytes, memory);
  }

  @Override
  public HeldRows held() {
    return leftOut;
  }

  @Override
  public boolean isAwaited() {
    synchronized (budget) {
      return window.isAwaited(slot);
    }
  }

  @Override
  public void spent(Stage stage, long nanos) {
    (stage == Stage.QUEUE ? queued : served).add(nanos);
    budget.times().spent(stage, nanos);
  }

  @Override
  public void retried(String cause) {
    budget.times().meters().count("retries", cause);
  }
}
