package io.graphflux.train.internal;

import static java.util.Objects.requireNonNull;

import io.graphflux.GraphFluxException;
import io.graphflux.device.DeviceBatch;
import io.graphflux.live.internal.log.ErasedException;
import java.time.Duration;
import java.util.Objects;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;
import org.reactivestreams.Subscription;
import reactor.core.Exceptions;
import reactor.core.publisher.BaseSubscriber;
import reactor.core.publisher.Signal;

/**
 * Subscribes to a stream of batches, so that the training thread can poll for the next with a
 * timeout.
 */
final class BatchPoller extends BaseSubscriber<DeviceBatch> implements AutoCloseable {
  private final BlockingQueue<Signal<DeviceBatch>> signals = new LinkedBlockingQueue<>();
  private boolean asked;
  private boolean ended;
  private boolean closed;

  /** Whether the stream has given its last batch. */
  boolean hasEnded() {
    return ended;
  }

  /** The next batch, which the caller closes, if it comes in time. It throws the stream's error. */
  @Nullable DeviceBatch poll(Duration patience) {
    if (!asked) {
      asked = true;
      request(1);
    }
    Signal<DeviceBatch> signal;
    try {
      signal = signals.poll(patience.toNanos(), TimeUnit.NANOSECONDS);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new GraphFluxException("The thread was interrupted while it waited for a batch.", e);
    }
    if (signal == null) {
      return null;
    }
    // A replay fails with this if it has passed over all its batches.
    if (signal.isOnError() && !(signal.getThrowable() instanceof ErasedException)) {
      throw Exceptions.propagate(requireNonNull(signal.getThrowable()));
    }
    asked = false;
    ended = !signal.isOnNext();
    return signal.get();
  }

  /** By default a subscriber asks for everything. */
  @Override
  protected void hookOnSubscribe(Subscription subscription) {}

  @Override
  protected synchronized void hookOnNext(DeviceBatch batch) {
    if (closed) {
      batch.close();
    } else {
      signals.add(Signal.next(batch));
    }
  }

  @Override
  protected void hookOnError(Throwable failure) {
    signals.add(Signal.error(failure));
  }

  @Override
  protected void hookOnComplete() {
    signals.add(Signal.complete());
  }

  @Override
  public void close() {
    dispose();
    synchronized (this) {
      closed = true;
      signals.stream().map(Signal::get).filter(Objects::nonNull).forEach(DeviceBatch::close);
    }
  }
}
