package io.graphflux.cli.internal;

import java.util.HashMap;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Reference-counted resources by key. The first user of a key opens the resource, and the last one
 * closes it.
 */
final class Shared<T> {
  private final Consumer<T> closer;
  private final Map<Object, Slot> slots = new HashMap<>();

  private final class Slot {
    int users;
    @Nullable T value;

    synchronized T get(Supplier<T> opener) {
      if (value == null) {
        value = opener.get();
      }
      return value;
    }

    synchronized void close() {
      if (value != null) {
        closer.accept(value);
      }
    }
  }

  /** One reference. Close it exactly once. */
  record Use<T>(T value, Runnable end) implements AutoCloseable {
    @Override
    public void close() {
      end.run();
    }
  }

  Shared(Consumer<T> closer) {
    this.closer = closer;
  }

  /** Waits while another user opens the same key, and takes over if that one fails. */
  Use<T> use(Object key, Supplier<T> opener) {
    Slot slot = enter(key);
    try {
      return new Use<>(slot.get(opener), () -> leave(key, slot));
    } catch (RuntimeException | Error e) {
      leave(key, slot);
      throw e;
    }
  }

  private synchronized Slot enter(Object key) {
    Slot slot = slots.computeIfAbsent(key, absent -> new Slot());
    slot.users++;
    return slot;
  }

  private void leave(Object key, Slot slot) {
    synchronized (this) {
      if (--slot.users > 0) {
        return;
      }
      slots.remove(key);
    }
    slot.close();
  }
}
