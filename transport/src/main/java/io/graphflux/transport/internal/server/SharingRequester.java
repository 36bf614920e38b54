package io.graphflux.transport.internal.server;

import io.graphflux.memory.internal.Block;
import io.graphflux.memory.internal.Lifetime;
import io.graphflux.memory.internal.Segment;
import io.graphflux.sample.internal.block.HeldRows;
import io.graphflux.stream.internal.source.Requester;
import io.graphflux.stream.internal.source.Stage;
import io.graphflux.transport.internal.wire.ShareNotice;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** A request whose sample is gathered into shared memory if it may be, and else into a block. */
final class SharingRequester implements Requester, AutoCloseable {
  private final Requester turn;
  private final Segments segments;
  private final @Nullable String ticket;
  private final HeldRows held;
  private final Lifetime lifetime = new Lifetime("batch", this::freeUnlessLent);
  private volatile @Nullable Segment segment;

  /** With no {@code ticket}, the client cannot share. */
  SharingRequester(Requester turn, Segments segments, @Nullable String ticket, HeldRows held) {
    this.held = held;
    this.turn = turn;
    this.segments = segments;
    this.ticket = ticket;
  }

  @Override
  public @Nullable Block reserve(long size) {
    if (ticket == null || !lifetime.tryPin()) {
      return turn.reserve(size);
    }
    try {
      Segment taken = segments.take(ticket, size);
      segment = taken;
      return taken == null
          ? turn.reserve(size)
          : new Block(taken.region().slice(0, size), lifetime);
    } finally {
      lifetime.unpin();
    }
  }

  @Override
  public HeldRows held() {
    return held;
  }

  @Override
  public void spent(Stage stage, long nanos) {
    turn.spent(stage, nanos);
  }

  /** Gives the client the segment that holds its sample, if one does. */
  Optional<ShareNotice> lend(long length) {
    if (!lifetime.tryPin()) {
      return Optional.empty();
    }
    try {
      Optional<Segment> filled = Optional.ofNullable(segment);
      segment = null;
      return filled.map(each -> segments.lend(each, length));
    } finally {
      lifetime.unpin();
    }
  }

  @Override
  public void close() {
    lifetime.close();
  }

  private void freeUnlessLent() {
    Optional.ofNullable(segment).ifPresent(segments::free);
  }
}
