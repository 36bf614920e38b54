package io.graphflux.device;

import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** A value that is made when it is first asked for. For one thread at a time. */
final class Lazy<T> {
  private final Supplier<T> maker;
  private @Nullable T value;

  private Lazy(Supplier<T> maker) {
    this.maker = maker;
  }

  static <T> Lazy<T> of(Supplier<T> maker) {
    return new Lazy<>(maker);
  }

  T get() {
    if (value == null) {
      value = maker.get();
    }
    return value;
  }

  <R> Lazy<R> map(Function<T, R> change) {
    return of(() -> change.apply(get()));
  }
}
