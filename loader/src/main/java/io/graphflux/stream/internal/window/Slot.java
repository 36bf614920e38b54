package io.graphflux.stream.internal.window;

import io.graphflux.batch.Position;
import io.graphflux.memory.internal.Block;
import io.graphflux.sample.internal.block.SampleBlock;
import java.util.Comparator;
import org.jspecify.annotations.Nullable;
import reactor.core.Disposable;
import reactor.core.Disposables;

/**
 * One batch's place in a window, from first request to delivery. The budget's monitor guards it.
 */
final class Slot {
  enum State {
    IDLE,
    MAKING,
    READY,
    FAILED
  }

  static final Comparator<Slot> IN_ORDER =
      Comparator.<Slot>comparingLong(slot -> slot.before.epoch())
          .thenComparingLong(slot -> slot.before.number());

  final long number;

  /** Where the stream stands before and after the step of all ranks that this batch is part of. */
  final Position before;

  final Position after;

  State state = State.IDLE;

  /** The sample's size, once a request has got that far. It is the same on every try. */
  long size = -1;

  @Nullable Block block;
  @Nullable SampleBlock sample;
  @Nullable Throwable failure;

  /** Of the request that brought its sample, in nanoseconds. */
  long latency;

  @Nullable RequestTimes trip;

  /** Cancels the request in flight, or any that starts later. */
  final Disposable.Swap request = Disposables.swap();

  Slot(long number, Position before, Position after) {
    this.number = number;
    this.before = before;
    this.after = after;
  }

  /** Whether it was dropped for want of memory, and still has none. */
  boolean lacksMemory() {
    return size >= 0 && block == null && state != State.FAILED;
  }

  /** Gives back its block, if it has one. The sample can be made again. */
  void release(State next) {
    state = next;
    sample = null;
    if (block != null) {
      block.close();
      block = null;
    }
  }
}
