package io.graphflux.stream.internal;

import static java.util.Objects.requireNonNull;

import io.graphflux.GraphFluxException;
import io.graphflux.batch.Batch;
import io.graphflux.internal.Messages;
import io.graphflux.memory.internal.Block;
import io.graphflux.sample.internal.SampleBlock;
import io.graphflux.stream.internal.Slot.State;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.Iterator;
import java.util.List;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;
import reactor.core.Exceptions;
import reactor.core.publisher.Mono;

/**
 * The batches of one stream that are asked for and not yet delivered, in order. Requests start only
 * in {@link #next}, on the trainer's thread; the source's threads merely report back.
 */
public final class Window implements Pull<Batch> {
  private final Budget budget;
  private final OpenSource source;
  private final long endEpoch;
  private final int size;
  private final Deque<Slot> slots = new ArrayDeque<>();
  private long nextEpoch;
  private long nextNumber;
  private boolean trainerWaits;
  private boolean closed;

  Window(Budget budget, OpenSource source, long firstEpoch, long endEpoch, int size) {
    this.budget = budget;
    this.source = source;
    this.endEpoch = endEpoch;
    this.size = size;
    nextEpoch = source.batchCount() == 0 ? endEpoch : firstEpoch;
    addSlots();
  }

  @Override
  public boolean hasNext() {
    synchronized (budget) {
      return !slots.isEmpty();
    }
  }

  @Override
  public Batch next() throws InterruptedException {
    // A trainer that is slower than its loader never waits, and would never see an interrupt.
    if (Thread.interrupted()) {
      throw new InterruptedException();
    }
    while (true) {
      Batch batch;
      List<Slot> toStart;
      synchronized (budget) {
        awaitWork();
        batch = slots.getFirst().state == State.READY ? deliver() : null;
        toStart = admit();
      }
      toStart.forEach(this::request);
      if (batch != null) {
        return batch;
      }
    }
  }

  @Override
  public void release(Batch batch) {
    batch.close();
  }

  /** Cancels all requests and frees all batches that were not delivered. */
  @Override
  public void close() {
    List<Slot> abandoned;
    synchronized (budget) {
      closed = true;
      abandoned = List.copyOf(slots);
      abandoned.forEach(slot -> slot.release(State.FAILED));
      budget.forget(this);
      budget.signal();
    }
    abandoned.forEach(slot -> slot.request.dispose());
  }

  /** Waits until the next batch is ready, or some request can start. */
  private void awaitWork() throws InterruptedException {
    long stalledNanos = 0;
    long mostNanos = TimeUnit.NANOSECONDS.convert(budget.stallTimeout());
    trainerWaits = true;
    try {
      while (true) {
        checkHealthy();
        if (slots.getFirst().state == State.READY || firstToStart() != null) {
          return;
        }
        boolean stalled = isStarving() && !budget.isBusy();
        long start = System.nanoTime();
        TimeUnit.NANOSECONDS.timedWait(budget, mostNanos - stalledNanos);
        stalledNanos = stalled ? stalledNanos + System.nanoTime() - start : 0;
        if (stalledNanos >= mostNanos && firstToStart() == null) {
          throw stalled();
        }
      }
    } finally {
      trainerWaits = false;
    }
  }

  private void checkHealthy() {
    budget.checkOpen();
    if (closed) {
      throw new IllegalStateException("The stream was cancelled.");
    }
    source.checkGraph();
    Throwable failure = slots.getFirst().failure;
    if (failure != null) {
      throw Exceptions.propagate(failure);
    }
  }

  private GraphFluxException stalled() {
    return new GraphFluxException(
        "The next batch needs "
            + Messages.bytes(slots.getFirst().size)
            + ", but "
            + budget.pool().blocksInUse()
            + " unclosed batches fill the memory budget of "
            + Messages.bytes(budget.pool().budget())
            + ". Close each batch, copy() those you keep, or raise the budget.");
  }

  private Batch deliver() {
    Batch batch = new Batch(requireNonNull(slots.getFirst().sample));
    slots.removeFirst();
    addSlots();
    return batch;
  }

  private void addSlots() {
    while (slots.size() < size && nextEpoch < endEpoch) {
      slots.addLast(new Slot(nextEpoch, nextNumber));
      if (++nextNumber == source.batchCount()) {
        nextNumber = 0;
        nextEpoch++;
      }
    }
  }

  private List<Slot> admit() {
    List<Slot> admitted = new ArrayList<>();
    for (Slot slot = firstToStart(); slot != null; slot = firstToStart()) {
      slot.state = State.MAKING;
      admitted.add(slot);
    }
    return admitted;
  }

  /**
   * The earliest idle slot, if it may start now. The next batch, once dropped, needs its block
   * first.
   */
  private @Nullable Slot firstToStart() {
    Slot slot = slots.stream().filter(each -> each.state == State.IDLE).findFirst().orElse(null);
    if (slot == null || !isNext(slot)) {
      return slot != null && hasTurn() && budget.hasRoomToStart() ? slot : null;
    }
    if (slot.lacksMemory() && slot.size <= budget.pool().budget()) {
      slot.block = budget.reserveNext(this, slot.size);
      return slot.block == null ? null : slot;
    }
    return slot;
  }

  /**
   * More requests would only queue at the source, where they time out or crowd out the next batch.
   */
  private boolean hasTurn() {
    return slots.stream().filter(slot -> slot.state == State.MAKING).count()
        < 2L * source.parallelism();
  }

  private void request(Slot slot) {
    // Errors end here, even late ones, which Reactor would otherwise log as dropped.
    slot.request.replace(
        Mono.defer(() -> source.sample(slot.epoch, slot.number, bytes -> reserve(slot, bytes)))
            .doOnSuccess(sample -> finish(slot, sample, null))
            .doOnError(failure -> finish(slot, null, failure))
            .onErrorComplete()
            .subscribe());
  }

  private @Nullable Block reserve(Slot slot, long bytes) {
    synchronized (budget) {
      if (closed) {
        return null;
      }
      if (slot.block == null || slot.size != bytes) {
        slot.release(State.MAKING);
        slot.block = isNext(slot) ? budget.reserveNext(this, bytes) : budget.reserveSpare(bytes);
        slot.size = bytes;
      }
      return slot.block;
    }
  }

  private void finish(Slot slot, @Nullable SampleBlock sample, @Nullable Throwable failure) {
    synchronized (budget) {
      if (closed) {
        return;
      }
      if (sample != null) {
        slot.state = State.READY;
        slot.sample = sample;
      } else {
        slot.failure = failure;
        slot.release(failure == null ? State.IDLE : State.FAILED);
      }
      budget.signal();
    }
  }

  private boolean isNext(Slot slot) {
    return slot.equals(slots.peekFirst());
  }

  /** Whether the trainer waits for a batch that found no memory. */
  boolean isStarving() {
    return trainerWaits && slots.getFirst().lacksMemory();
  }

  boolean isMaking() {
    return slots.stream().anyMatch(slot -> slot.state == State.MAKING);
  }

  long requestsWithoutBlock() {
    return slots.stream().filter(slot -> slot.state == State.MAKING && slot.block == null).count();
  }

  /** Drops the latest ready batch, unless it is the one that the trainer is about to take. */
  boolean evictLatest() {
    for (Iterator<Slot> latest = slots.descendingIterator(); latest.hasNext(); ) {
      Slot slot = latest.next();
      if (slot.state == State.READY && !(trainerWaits && isNext(slot))) {
        slot.release(State.IDLE);
        return true;
      }
    }
    return false;
  }
}
