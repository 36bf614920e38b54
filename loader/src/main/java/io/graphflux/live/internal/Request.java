package io.graphflux.live.internal;

import io.graphflux.live.internal.log.Addition;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A request to a store's writer: a schema change, or an erasure. */
public record Request(
    List<Addition> additions, @Nullable String nodeType, List<String> keys, List<String> kept) {
  /** {@code unknown} has the places of the keys that no retained node had. */
  public record Outcome(long commit, List<Integer> unknown) {}

  public static Request toAlter(List<Addition> additions) {
    return new Request(additions, null, List.of(), List.of());
  }

  public static Request toErase(@Nullable String nodeType, List<String> keys, List<String> kept) {
    if (keys.isEmpty()) {
      throw new IllegalArgumentException("An erasure needs at least one key.");
    }
    return new Request(List.of(), nodeType, List.copyOf(keys), List.copyOf(kept));
  }
}
