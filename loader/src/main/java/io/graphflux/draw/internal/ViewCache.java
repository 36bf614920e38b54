package io.graphflux.draw.internal;

import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.function.ToLongFunction;
import org.jspecify.annotations.Nullable;

/**
 * An LRU cache of the edges that were prepared for each {@link EdgeView}, bounded by their bytes.
 * Each group, such as a relation, has an equal share. Preparing a value blocks no other thread.
 */
public final class ViewCache<V> {
  /** A compaction prepares each view again, so small ones are bounded too. */
  private static final int MOST_IN_A_GROUP = 16;

  private final long budget;
  private final ToLongFunction<V> bytes;

  /** Each in order of last use. */
  private final Map<Object, Map<EdgeView, V>> groups = new HashMap<>();

  /**
   * Copies count against the limit on direct memory, which by default is that of the heap. It takes
   * a quarter, since a compaction holds them twice.
   */
  public ViewCache(ToLongFunction<V> bytes) {
    this(Runtime.getRuntime().maxMemory() / 4, bytes);
  }

  ViewCache(long budget, ToLongFunction<V> bytes) {
    this.budget = budget;
    this.bytes = bytes;
  }

  public V get(Object group, EdgeView view, Function<EdgeView, V> make) {
    V value = findOrMakeRoom(group, view);
    if (value != null) {
      return value;
    }
    try {
      value = make.apply(view);
    } catch (OutOfMemoryError e) {
      clear();
      value = make.apply(view);
    }
    synchronized (this) {
      viewsOf(group).put(view, value);
    }
    return value;
  }

  /** The last one used stays whatever its size, since one plan may read two views in turn. */
  private synchronized @Nullable V findOrMakeRoom(Object group, EdgeView view) {
    Map<EdgeView, V> views = viewsOf(group);
    V known = views.get(view);
    while (known == null
        && views.size() > 1
        && (views.size() >= MOST_IN_A_GROUP
            || views.values().stream().mapToLong(bytes).sum() > budget / groups.size())) {
      views.remove(views.keySet().iterator().next());
    }
    return known;
  }

  private Map<EdgeView, V> viewsOf(Object group) {
    return groups.computeIfAbsent(
        group, absent -> new LinkedHashMap<>(MOST_IN_A_GROUP, 0.75f, true));
  }

  /** Within each group, the one that was used last comes last. */
  public synchronized List<EdgeView> views() {
    return groups.values().stream().flatMap(views -> views.keySet().stream()).toList();
  }

  public synchronized void clear() {
    groups.clear();
  }
}
