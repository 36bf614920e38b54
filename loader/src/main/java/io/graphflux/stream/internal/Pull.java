package io.graphflux.stream.internal;

import io.graphflux.GraphFluxException;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;

/** A blocking iterator of batches, for one thread. Any thread may close it. */
public interface Pull<T> extends AutoCloseable {
  /** What {@link #next} throws where only then it turns out that no item is left. */
  final class End extends RuntimeException {
    private static final long serialVersionUID = 1;

    public End() {
      super("The stream has ended.", null, false, false);
    }
  }

  /** Whether the stream has an item left. It never waits. */
  boolean hasNext();

  /**
   * Waits for the next item, which the caller then owns. A failure is thrown in its item's turn.
   */
  T next() throws InterruptedException;

  /** Frees an item that was taken. */
  void release(T item);

  /** Frees all that was not taken. */
  @Override
  void close();

  /** As {@link #next}, for a caller who cannot pass an interrupt on. */
  default T take() {
    try {
      return next();
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new GraphFluxException("The thread was interrupted while it waited for a batch.", e);
    }
  }

  /** This stream with each item changed on the thread that takes it, and freed if that fails. */
  default <R> Pull<R> map(Function<T, R> change, Consumer<R> release) {
    Pull<T> items = this;
    return new Pull<>() {
      @Override
      public boolean hasNext() {
        return items.hasNext();
      }

      @Override
      public R next() throws InterruptedException {
        T item = items.next();
        try {
          return change.apply(item);
        } catch (RuntimeException | Error e) {
          items.release(item);
          throw e;
        }
      }

      @Override
      public void release(R item) {
        release.accept(item);
      }

      @Override
      public void close() {
        items.close();
      }
    };
  }

  /** Runs a step on each item of a new stream, on the calling thread, and frees each after it. */
  static <T> void forEach(Supplier<? extends Pull<T>> open, Consumer<? super T> step) {
    EventLoops.refuse("forEach");
    try (Pull<T> items = open.get()) {
      while (items.hasNext()) {
        T item = items.take();
        try {
          step.accept(item);
        } finally {
          items.release(item);
        }
      }
    }
  }
}
