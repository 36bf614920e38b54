package io.graphflux.transport.internal.server;

import io.graphflux.memory.internal.Region;
import io.graphflux.memory.internal.Segment;
import io.graphflux.stream.internal.window.Meters;
import io.graphflux.transport.internal.wire.ShareNotice;
import java.io.IOException;
import java.security.SecureRandom;
import java.time.Duration;
import java.util.HexFormat;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;
import reactor.core.Disposable;
import reactor.core.scheduler.Schedulers;

/**
 * The shared-memory segments that a worker has mapped. A segment belongs to the client once its
 * notice is sent. The worker writes to it again only for a request with that segment's ticket, and
 * otherwise unmaps it. So a crash or delay on one side cannot change a batch that the other holds.
 */
final class Segments implements AutoCloseable {
  /** Below this the socket is as fast. */
  static final long SMALLEST = 256 << 10;

  /** Each takes a file descriptor. */
  private static final int MOST = 256;

  private static final int SLACK_DIVISOR = 16;
  private static final int SECRET_BYTES = 16;
  private static final Duration LONGEST_IDLE = Duration.ofSeconds(10);
  private static final SecureRandom RANDOM = new SecureRandom();

  private final long allowance;
  private final Disposable ticks;

  /** By ticket, the oldest first. */
  private final Map<String, Lent> lent = new LinkedHashMap<>();

  private long held;
  private int count;
  private boolean closed;

  private record Lent(Segment segment, long since) {}

  Segments(long allowance, Meters meters) {
    this.allowance = allowance;
    ticks =
        Schedulers.parallel()
            .schedulePeriodically(() -> forget(LONGEST_IDLE), 1, 1, TimeUnit.SECONDS);
    meters.gauge("shared.bytes", this::held);
  }

  private synchronized long held() {
    return held;
  }

  /**
   * Room for a sample: the ticket's segment if that suits, else a new one, or null if the socket
   * must serve. The caller lends or frees it.
   */
  @Nullable Segment take(String ticket, long size) {
    Lent back;
    synchronized (this) {
      back = lent.remove(ticket);
    }
    if (back != null) {
      long room = back.segment.region().size();
      if (size <= room && room <= 2 * size) {
        return back.segment;
      }
      free(back.segment);
    }
    long capacity = Segment.HEADER_BYTES + size + size / SLACK_DIVISOR;
    if (size < SMALLEST || capacity > Region.LARGEST || !claim(capacity)) {
      return null;
    }
    try {
      return Segment.create(secret(), capacity);
    } catch (IOException e) {
      LoggerFactory.getLogger(Segments.class).debug("There is no memory to share", e);
      release(capacity);
      return null;
    }
  }

  /** Hands a filled segment to its client. */
  ShareNotice lend(Segment segment, long length) {
    String ticket = secret();
    synchronized (this) {
      lent.put(ticket, new Lent(segment, System.nanoTime()));
      if (closed) {
        forget(Duration.ZERO);
      }
    }
    return new ShareNotice(
        segment.name(),
        ProcessHandle.current().pid(),
        segment.descriptor(),
        segment.capacity(),
        length,
        ticket);
  }

  void free(Segment segment) {
    segment.free();
    release(segment.capacity());
  }

  @Override
  public synchronized void close() {
    closed = true;
    ticks.dispose();
    forget(Duration.ZERO);
  }

  private synchronized boolean claim(long capacity) {
    if (count >= MOST || held + capacity > allowance) {
      return false;
    }
    held += capacity;
    count++;
    return true;
  }

  private synchronized void release(long capacity) {
    held -= capacity;
    count--;
  }

  /** Unmapping is slow, so it holds up no other request. */
  private void forget(Duration age) {
    takeOlderThan(age).forEach(old -> free(old.segment));
  }

  private synchronized List<Lent> takeOlderThan(Duration age) {
    long now = System.nanoTime();
    Predicate<Lent> isOld = each -> now - each.since >= age.toNanos();
    List<Lent> old = lent.values().stream().filter(isOld).toList();
    lent.values().removeIf(isOld);
    return old;
  }

  private static String secret() {
    byte[] bytes = new byte[SECRET_BYTES];
    RANDOM.nextBytes(bytes);
    return HexFormat.of().formatHex(bytes);
  }
}
