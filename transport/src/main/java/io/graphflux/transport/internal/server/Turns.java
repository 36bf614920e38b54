package io.graphflux.transport.internal.server;

import static java.util.Objects.requireNonNull;

import io.graphflux.memory.internal.Block;
import io.graphflux.memory.internal.BlockPool;
import io.graphflux.stream.internal.source.Requester;
import io.graphflux.stream.internal.source.Stage;
import io.graphflux.stream.internal.window.Meters;
import io.graphflux.transport.internal.wire.Refusal;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.WeakHashMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import java.util.function.LongSupplier;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import reactor.core.Disposable;
import reactor.core.publisher.Mono;
import reactor.core.publisher.Sinks;
import reactor.core.scheduler.Schedulers;

/**
 * A fair scheduler of a worker's threads and memory. Clients are served round robin, a sample
 * starts only when it is likely to fit, and a client that stops reading is disconnected.
 */
final class Turns implements AutoCloseable {
  static final int MOST_WAITING = 4096;

  private static final Duration TICK = Duration.ofMillis(100);
  private static final Duration SOON = Duration.ofMillis(50);

  /** A further request of a client's is refused if it would wait longer. */
  private static final long LONGEST_EXPECTED_WAIT = Duration.ofSeconds(2).toNanos();

  /** Any is refused after this, so that its client does not take the worker for dead. */
  private static final long LONGEST_WAIT = Duration.ofSeconds(5).toNanos();

  /** How long a client may take over a piece: while others wait for memory, and at all. */
  private static final long STALL_WHILE_NEEDED = Duration.ofSeconds(1).toNanos();

  private static final long LONGEST_STALL = Duration.ofSeconds(30).toNanos();
  private static final double NEWEST_WEIGHT = 0.125;

  private final int threads;
  private final BlockPool pool;
  private final Meters meters;
  private final Disposable ticks;

  /** The one whose turn is next comes first. */
  private final Map<String, Client> clients = new LinkedHashMap<>();

  private final Map<Object, Long> largest = new WeakHashMap<>();
  private final Set<Turn> started = new HashSet<>();
  private int waiting;
  private double makingNanos;
  private boolean draining;

  private static final class Client {
    final Deque<Turn> queue = new ArrayDeque<>();
    final Set<Turn> started = new HashSet<>();
  }

  /** One request, from its arrival until its answer has left. */
  final class Turn implements Requester {
    private final String client;
    private final Object plan;
    private final long arrival = System.nanoTime();
    private final Map<Stage, Long> times = new ConcurrentHashMap<>();
    private final Sinks.Empty<Void> go = Sinks.empty();
    private long bytes;
    private long since;
    private boolean making;
    private @Nullable Block block;
    private volatile long lastProgress;
    private volatile @Nullable Runnable hangUp;

    private Turn(String client, Object plan) {
      this.client = client;
      this.plan = plan;
    }

    @Override
    public @Nullable Block reserve(long size) {
      synchronized (Turns.this) {
        if (started.contains(this)) {
          block = pool.tryReserve(size);
          bytes = size;
          largest.merge(plan, size, Math::max);
        }
        return block;
      }
    }

    @Override
    public void spent(Stage stage, long nanos) {
      times.merge(stage, nanos, Long::sum);
    }

    /** Frees its thread, and gives the time of each stage so far. */
    Map<Stage, Long> made() {
      synchronized (Turns.this) {
        making = false;
        makingNanos += NEWEST_WEIGHT * (System.nanoTime() - since - makingNanos);
      }
      startNext();
      times.forEach(meters::time);
      return times;
    }

    /** Tells that the client has taken some more, and how to end the connection if it stops. */
    void progressed(Runnable closeConnection) {
      lastProgress = System.nanoTime();
      hangUp = closeConnection;
    }
  }

  Turns(int threads, long budget, Meters meters) {
    this.threads = threads;
    this.meters = meters;
    pool = new BlockPool(budget, this::startNext);
    ticks =
        Schedulers.parallel()
            .schedulePeriodically(
                this::tick, TICK.toMillis(), TICK.toMillis(), TimeUnit.MILLISECONDS);
    meters.gauge("queue.depth", () -> read(() -> waiting));
    meters.gauge("clients", () -> read(clients::size));
    meters.gauge("memory.bytes", pool::held);
  }

  private synchronized long read(LongSupplier value) {
    return value.getAsLong();
  }

  /**
   * Does some work in a client's turn. A request that is cancelled gives up its place, or its
   * block.
   */
  Mono<Void> take(String client, Object plan, Function<Turn, Mono<Void>> work) {
    return Mono.using(
        () -> enter(client, plan),
        turn -> {
          startNext();
          return turn.go.asMono().then(Mono.defer(() -> work.apply(turn)));
        },
        this::leave);
  }

  private synchronized Turn enter(String name, Object plan) {
    checkNotDraining();
    int own = clients.containsKey(name) ? clients.get(name).queue.size() : 0;
    double ahead =
        clients.values().stream().mapToInt(client -> Math.min(client.queue.size(), own + 1)).sum();
    long wait = (long) (ahead * makingNanos / threads);
    if (waiting >= MOST_WAITING || (own > 0 && wait > LONGEST_EXPECTED_WAIT)) {
      throw overloaded(Duration.ofNanos(wait / (own + 1)));
    }
    Turn turn = new Turn(name, plan);
    clients.computeIfAbsent(name, absent -> new Client()).queue.addLast(turn);
    waiting++;
    return turn;
  }

  private Refusal overloaded(Duration hint) {
    meters.count("refusals", "overloaded");
    return Refusal.busy(
        "The worker is overloaded. Ask again, or give it more --threads or --memory.", hint);
  }

  synchronized void checkNotDraining() {
    if (draining) {
      throw Refusal.busy("The worker is shutting down. Ask another.", Duration.ofSeconds(1));
    }
  }

  private void leave(Turn turn) {
    Block block;
    synchronized (this) {
      forget(turn);
      block = turn.block;
      notifyAll();
    }
    if (block != null) {
      block.close();
    }
    startNext();
  }

  private void forget(Turn turn) {
    started.remove(turn);
    Client client = clients.get(turn.client);
    if (client != null) {
      waiting -= client.queue.remove(turn) ? 1 : 0;
      client.started.remove(turn);
      if (client.queue.isEmpty() && client.started.isEmpty()) {
        clients.remove(turn.client);
      }
    }
  }

  private void startNext() {
    for (Turn turn = next(); turn != null; turn = next()) {
      turn.go.tryEmitEmpty();
    }
  }

  /**
   * A client whose sample does not fit yet keeps its turn, so that small samples cannot starve
   * large ones.
   */
  private synchronized @Nullable Turn next() {
    Client client =
        hasThread()
            ? clients.values().stream().filter(this::mayStart).findFirst().orElse(null)
            : null;
    if (client == null) {
      return null;
    }
    Turn turn = client.queue.getFirst();
    turn.bytes = largest.getOrDefault(turn.plan, 0L);
    long promised =
        started.stream().filter(each -> each.block == null).mapToLong(each -> each.bytes).sum();
    if (promised + turn.bytes > pool.available()) {
      return null;
    }
    client.queue.removeFirst();
    waiting--;
    clients.put(turn.client, requireNonNull(clients.remove(turn.client)));
    client.started.add(turn);
    started.add(turn);
    turn.making = true;
    turn.since = System.nanoTime();
    turn.spent(Stage.QUEUE, turn.since - turn.arrival);
    return turn;
  }

  private boolean hasThread() {
    return started.stream().filter(turn -> turn.making).count() < threads;
  }

  /** Beyond one sample, a client holds no more than its share of the memory. */
  private boolean mayStart(Client client) {
    return !client.queue.isEmpty()
        && (client.started.isEmpty()
            || client.started.stream().mapToLong(turn -> turn.bytes).sum()
                    + largest.getOrDefault(client.queue.getFirst().plan, 0L)
                <= pool.budget() / clients.size());
  }

  private void tick() {
    long now = System.nanoTime();
    List<Turn> overdue;
    List<Turn> stalled;
    synchronized (this) {
      boolean needed = hasThread() && waiting > 0 && clients.size() > 1;
      stalled =
          started.stream()
              .filter(
                  turn ->
                      turn.hangUp != null
                          && now - turn.lastProgress
                              > (needed ? STALL_WHILE_NEEDED : LONGEST_STALL))
              .toList();
      // A stalled client's other requests would each hold the memory for as long again.
      Set<String> deaf = stalled.stream().map(turn -> turn.client).collect(Collectors.toSet());
      overdue =
          clients.values().stream()
              .flatMap(client -> client.queue.stream())
              .filter(turn -> now - turn.arrival > LONGEST_WAIT || deaf.contains(turn.client))
              .toList();
      overdue.forEach(this::forget);
      stalled.forEach(turn -> turn.lastProgress = now);
    }
    overdue.forEach(turn -> turn.go.tryEmitError(overloaded(SOON)));
    for (Turn turn : stalled) {
      meters.count("refusals", "stalled");
      requireNonNull(turn.hangUp).run();
    }
  }

  /** Refuses new requests, and waits for those that it has, at most so long. */
  synchronized void drain(Duration patience) throws InterruptedException {
    draining = true;
    long start = System.nanoTime();
    long most = TimeUnit.NANOSECONDS.convert(patience);
    while (!clients.isEmpty() && System.nanoTime() - start < most) {
      TimeUnit.NANOSECONDS.timedWait(this, most - (System.nanoTime() - start));
    }
  }

  int blocksInUse() {
    return pool.blocksInUse();
  }

  @Override
  public void close() {
    ticks.dispose();
    pool.close();
  }
}
