package io.graphflux.transport.internal.client;

import io.graphflux.memory.internal.Block;
import io.graphflux.memory.internal.Memory;
import io.graphflux.memory.internal.PageLocks;
import io.graphflux.memory.internal.Region;
import io.graphflux.memory.internal.Segment;
import io.graphflux.stream.internal.source.Adopter;
import io.graphflux.transport.internal.wire.ShareNotice;
import java.io.IOException;
import org.jspecify.annotations.Nullable;

/**
 * The client's side of one request for a batch in shared memory. It holds the segment that the
 * request offers for reuse. Unless the response names that segment, it is freed, because a slow
 * worker might still write to it.
 */
final class ShareOffer implements AutoCloseable {
  private final Adopter adopter;
  private final WorkerClient worker;
  private @Nullable Ticketed held;

  private record Ticketed(Segment segment, WorkerClient worker, String ticket) implements Memory {
    @Override
    public Region region() {
      return segment.region();
    }

    @Override
    public PageLocks pageLocks() {
      return segment.pageLocks();
    }

    @Override
    public void free() {
      segment.free();
    }
  }

  /** The worker's memory cannot be reached from here, which is no fault of its own. */
  static final class Unreachable extends RuntimeException {
    private static final long serialVersionUID = 1L;

    Unreachable(IOException cause) {
      super(cause);
    }
  }

  ShareOffer(Adopter adopter, WorkerClient worker) {
    this.adopter = adopter;
    this.worker = worker;
    held =
        (Ticketed)
            adopter
                .spare(memory -> memory instanceof Ticketed each && each.worker.equals(worker))
                .orElse(null);
  }

  /** The value of the request's header. */
  synchronized String ticket() {
    return held == null ? ShareNotice.NEW : held.ticket;
  }

  /** The block that views the notice's sample, or null if there is no room for it. */
  synchronized @Nullable Block accept(ShareNotice notice) {
    Segment segment;
    if (held != null
        && held.segment.name().equals(notice.segment())
        && held.segment.capacity() == notice.capacity()) {
      segment = held.segment;
      held = null;
    } else {
      close();
      segment = open(notice);
    }
    Block block = null;
    try {
      block = adopter.adopt(new Ticketed(segment, worker, notice.ticket()), notice.length());
      return block;
    } finally {
      if (block == null) {
        segment.free();
      }
    }
  }

  private static Segment open(ShareNotice notice) {
    try {
      return Segment.open(notice.segment(), notice.pid(), notice.fd(), notice.capacity());
    } catch (IOException e) {
      throw new Unreachable(e);
    }
  }

  @Override
  public synchronized void close() {
    if (held != null) {
      held.free();
      held = null;
    }
  }
}
