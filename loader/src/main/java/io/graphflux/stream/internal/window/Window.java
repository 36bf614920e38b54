package io.graphflux.stream.internal.window;

import static java.util.Objects.requireNonNull;

import io.graphflux.batch.Batch;
import io.graphflux.batch.Position;
import io.graphflux.memory.internal.Block;
import io.graphflux.memory.internal.Memory;
import io.graphflux.memory.internal.MemoryWait;
import io.graphflux.sample.internal.block.HeldRows;
import io.graphflux.sample.internal.block.SampleBlock;
import io.graphflux.stream.internal.Pull;
import io.graphflux.stream.internal.source.Answer;
import io.graphflux.stream.internal.source.BatchSource;
import io.graphflux.stream.internal.window.Slot.State;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.Iterator;
import java.util.List;
import java.util.OptionalLong;
import java.util.PriorityQueue;
import java.util.Queue;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import reactor.core.Exceptions;
import reactor.core.publisher.Mono;

/**
 * The prefetch queue of one stream: the batches that are requested and not yet delivered, in order.
 * A request starts when the trainer asks for a batch, or when another request finishes.
 */
public final class Window implements Pull<Batch> {
  private final Budget budget;
  private final BatchSource<BatchSource.InEpoch> source;
  private final RankSchedule schedule;
  private final WindowControl control;
  private final boolean ordered;
  private final Supplier<HeldRows> held;
  private final Deque<Slot> slots = new ArrayDeque<>();

  /** The slots in two of the states, so that no step under the lock walks the whole window. */
  private final Queue<Slot> idle = new PriorityQueue<>(Slot.IN_ORDER);

  private final List<Slot> making = new ArrayList<>();
  private OptionalLong lastDelivery = OptionalLong.empty();

  private boolean trainerWaits;
  private boolean heldBackByMemory;
  private boolean hasFailed;
  private boolean closed;

  Window(
      Budget budget,
      BatchSource<BatchSource.InEpoch> source,
      RankSchedule schedule,
      boolean ordered,
      Supplier<HeldRows> held) {
    this.held = held;
    this.budget = budget;
    this.source = source;
    this.schedule = schedule;
    control = budget.control();
    this.ordered = ordered;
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
    long start = System.nanoTime();
    while (true) {
      Batch batch;
      List<Slot> toStart;
      synchronized (budget) {
        awaitWork();
        Slot ready = ready();
        batch = ready == null ? null : deliver(ready, start);
        toStart = admit();
      }
      toStart.forEach(this::request);
      if (batch != null) {
        return hasNext() ? batch : checkedAsLast(batch);
      }
    }
  }

  private Batch checkedAsLast(Batch batch) {
    try {
      source.checkFiles();
      return batch;
    } catch (RuntimeException e) {
      batch.close();
      throw e;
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
      if (!closed && !hasFailed && lastDelivery.isPresent() && !slots.isEmpty()) {
        budget.streamEndedEarly();
      }
      closed = true;
      abandoned = List.copyOf(slots);
      abandoned.forEach(slot -> slot.release(State.FAILED));
      idle.clear();
      making.clear();
      budget.forget(this);
      budget.signal();
    }
    abandoned.forEach(slot -> slot.request.dispose());
  }

  /** Waits until the next batch is ready, or some request can start. */
  private void awaitWork() throws InterruptedException {
    MemoryWait wait = new MemoryWait(budget.pool(), budget.stallTimeout());
    trainerWaits = true;
    try {
      while (true) {
        checkHealthy();
        if (ready() != null || firstToStart() != null) {
          return;
        }
        noteIdleThreads();
        boolean stalled = isStarving() && !budget.isBusy();
        TimeUnit.NANOSECONDS.timedWait(budget, wait.nanosLeft());
        if (!stalled) {
          wait.restart();
        } else if (firstToStart() == null) {
          wait.check(slots.getFirst().size);
        }
      }
    } finally {
      trainerWaits = false;
    }
  }

  private void noteIdleThreads() {
    boolean wantsMore = !idle.isEmpty() || control.isCapped(budget.affordableWindow());
    heldBackByMemory |= trainerWaits && wantsMore && making.size() < source.parallelism();
  }

  private void checkHealthy() {
    budget.checkOpen();
    if (closed) {
      throw new IllegalStateException("The stream was cancelled.");
    }
    source.checkGraph();
    Throwable failure = slots.getFirst().failure;
    if (failure != null) {
      hasFailed = true;
      throw Exceptions.propagate(failure);
    }
  }

  /** The first batch if it is ready; out of order, any of its epoch that is. */
  private @Nullable Slot ready() {
    Slot first = slots.getFirst();
    if (ordered || first.state == State.READY) {
      return first.state == State.READY ? first : null;
    }
    return slots.stream()
        .filter(slot -> slot.state == State.READY && slot.before.epoch() == first.before.epoch())
        .findFirst()
        .orElse(null);
  }

  private Batch deliver(Slot slot, long asked) {
    Position position = ordered ? slot.after : firstOpenBesides(slot);
    Batch batch = new Batch(requireNonNull(slot.sample), slot.number, position);
    slots.remove(slot);
    budget.delivered(batch.sample(), slot.size);
    long now = System.nanoTime();
    if (lastDelivery.isPresent()) {
      control.delivered(
          asked - lastDelivery.getAsLong(),
          now - asked,
          requireNonNull(slot.trip),
          source.parallelism(),
          budget.widestWindow(source.parallelism()));
    }
    addSlots();
    budget.times().meters().time("latency", slot.latency);
    budget.times().delivered(asked - lastDelivery.orElse(asked), now - asked, heldBackByMemory);
    budget.times().meters().count("batches", 1);
    budget.times().meters().count("bytes", batch.byteSize());
    lastDelivery = OptionalLong.of(now);
    heldBackByMemory = false;
    return batch;
  }

  private Position firstOpenBesides(Slot slot) {
    return slots.stream()
        .filter(other -> !other.equals(slot))
        .map(other -> other.before)
        .findFirst()
        .orElse(schedule.rest());
  }

  private void addSlots() {
    int size = control.size();
    if (slots.size() < size) {
      budget.trim();
    }
    while (slots.size() < size) {
      Slot slot = schedule.take();
      if (slot == null) {
        return;
      }
      slots.addLast(slot);
      idle.add(slot);
    }
  }

  private List<Slot> admit() {
    List<Slot> admitted = new ArrayList<>();
    for (Slot slot = firstToStart(); slot != null; slot = firstToStart()) {
      slot.state = State.MAKING;
      idle.remove(slot);
      making.add(slot);
      admitted.add(slot);
    }
    return admitted;
  }

  /**
   * The earliest idle slot, if it may start now. The next batch, once dropped, needs its block
   * first.
   */
  private @Nullable Slot firstToStart() {
    Slot slot = idle.peek();
    if (slot == null || !isNext(slot)) {
      return slot != null && hasTurn() && budget.hasRoomToStart() ? slot : null;
    }
    if (slot.lacksMemory() && slot.size <= budget.pool().budget()) {
      slot.block = budget.reserveNext(this, slot.size, null);
      return slot.block == null ? null : slot;
    }
    return slot;
  }

  private boolean hasTurn() {
    return making.size() < control.mostInFlight(source.parallelism());
  }

  private void request(Slot slot) {
    SlotRequester order = new SlotRequester(slot, this, budget, held.get());
    // Errors end here, even late ones, which Reactor would otherwise log as dropped.
    slot.request.replace(
        Mono.defer(() -> source.sample(schedule.requestFor(slot), order))
            .map(Answer::block)
            .doOnSuccess(sample -> finish(order, sample, null).forEach(this::request))
            .doOnError(failure -> finish(order, null, failure))
            .onErrorComplete()
            .subscribe());
  }

  @Nullable Block reserve(Slot slot, long bytes, @Nullable Memory filled) {
    synchronized (budget) {
      if (closed) {
        return null;
      }
      if (slot.block == null || slot.size != bytes || filled != null) {
        slot.release(State.MAKING);
        slot.block =
            isNext(slot)
                ? budget.reserveNext(this, bytes, filled)
                : budget.reserveSpare(bytes, filled);
        slot.size = bytes;
      }
      return slot.block;
    }
  }

  /**
   * Gives the slots to start in its place. After a drop or a failure that is left to the trainer's
   * next call.
   */
  private List<Slot> finish(
      SlotRequester order, @Nullable SampleBlock sample, @Nullable Throwable failure) {
    Slot slot = order.slot;
    synchronized (budget) {
      if (closed) {
        return List.of();
      }
      making.remove(slot);
      if (sample == null) {
        slot.failure = failure;
        if (failure == null) {
          drop(slot);
        } else {
          slot.release(State.FAILED);
        }
        budget.signal();
        return List.of();
      }
      slot.state = State.READY;
      slot.sample = sample;
      slot.latency = System.nanoTime() - order.start;
      slot.trip = order.trip(slot.latency);
      List<Slot> toStart = slots.getFirst().state == State.IDLE ? List.of() : admit();
      // Of many threads most finish out of turn, and a trainer that woke would only take the lock.
      if (isNext(slot) || !ordered || budget.isStarving()) {
        budget.signal();
      } else {
        noteIdleThreads();
      }
      return toStart;
    }
  }

  private void drop(Slot slot) {
    slot.release(State.IDLE);
    idle.add(slot);
    budget.times().meters().count("retries", "memory");
  }

  private boolean isNext(Slot slot) {
    return slot.equals(slots.peekFirst());
  }

  boolean isAwaited(Slot slot) {
    return trainerWaits && isNext(slot);
  }

  /** Whether the trainer waits for a batch that found no memory. */
  boolean isStarving() {
    return trainerWaits && slots.getFirst().lacksMemory();
  }

  long count(State state) {
    return slots.stream().filter(slot -> slot.state == state).count();
  }

  long requestsWithoutBlock() {
    long count = 0;
    for (Slot slot : making) {
      count += slot.block == null ? 1 : 0;
    }
    return count;
  }

  /** Drops the latest ready batch, unless it is the one that the trainer is about to take. */
  boolean evictLatest() {
    for (Iterator<Slot> latest = slots.descendingIterator(); latest.hasNext(); ) {
      Slot slot = latest.next();
      if (slot.state == State.READY && !isAwaited(slot)) {
        drop(slot);
        return true;
      }
    }
    return false;
  }
}
