package io.graphflux.gpu.internal;

import io.graphflux.internal.Messages;
import io.graphflux.internal.Setting;
import io.graphflux.sample.internal.block.HeldRows;
import io.graphflux.sample.internal.block.SampleField;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;
import java.util.concurrent.locks.ReentrantLock;
import org.slf4j.LoggerFactory;

/**
 * The cached features and edges on one GPU, with their reference counts and the memory budget that
 * all loaders of the process share.
 */
final class Tables {
  /** One batch is copied ahead of the trainer, so it has then taken three steps. */
  private static final int BATCHES_BEFORE_DEFAULT = 5;

  private static final int SHARE_OF_FREE_DIVISOR = 3;

  /** Held by whoever chooses and fills tables, so that the next loader finds them. */
  final ReentrantLock filling = new ReentrantLock();

  private final Gpu gpu;
  private final Map<Object, Shared> byRows = new HashMap<>();
  private final Set<String> told = new HashSet<>();
  private int loaders;
  private long batches;
  private OptionalLong byDefault = OptionalLong.empty();

  /** Lowered whenever the device runs out of memory. */
  private long ceiling = Long.MAX_VALUE;

  private static final class Shared {
    final SharedDeviceMemory table;
    int users = 1;

    Shared(SharedDeviceMemory table) {
      this.table = table;
    }
  }

  Tables(Gpu gpu) {
    this.gpu = gpu;
  }

  synchronized void loaderOpened() {
    loaders++;
  }

  /** The next run may have another model, and so starts afresh. */
  synchronized void loaderClosed() {
    if (--loaders == 0) {
      batches = 0;
      told.clear();
      byDefault = OptionalLong.empty();
      ceiling = Long.MAX_VALUE;
    }
  }

  /** Counts a batch, and gives whether the trainer has by now taken the memory that it needs. */
  synchronized boolean countBatch() {
    return ++batches >= BATCHES_BEFORE_DEFAULT;
  }

  /** Whether no loader of this run has given a notice of this kind. */
  synchronized boolean isFirstToTell(String kind) {
    return told.add(kind);
  }

  /** What further tables may take, for a loader that allows so much in all. */
  synchronized long room(OptionalLong allowed) {
    if (allowed.isEmpty() && byDefault.isEmpty()) {
      byDefault = OptionalLong.of(shareOfFree());
    }
    return roomForNow(allowed);
  }

  /** The same before the trainer has taken its memory, so the default is not yet settled. */
  synchronized long roomForNow(OptionalLong allowed) {
    return Math.min(ceiling, allowed.orElseGet(() -> byDefault.orElseGet(this::shareOfFree)))
        - bytes();
  }

  private long shareOfFree() {
    return (gpu.freeBytes() + bytes()) / SHARE_OF_FREE_DIVISOR;
  }

  synchronized long bytes() {
    return byRows.values().stream().mapToLong(shared -> shared.table.bytes()).sum();
  }

  synchronized boolean has(Object identity) {
    return byRows.containsKey(identity);
  }

  /** The table that has these rows already, which the caller then releases. */
  synchronized <T extends SharedDeviceMemory> Optional<T> share(Object identity, Class<T> type) {
    Optional<Shared> found = Optional.ofNullable(byRows.get(identity));
    found.ifPresent(shared -> shared.users++);
    return found.map(shared -> type.cast(shared.table));
  }

  /** The caller releases it. */
  synchronized void add(Object identity, SharedDeviceMemory made) {
    byRows.put(identity, new Shared(made));
  }

  /**
   * An empty table, which the caller releases. If the device has no room, less is allowed from now
   * on.
   */
  synchronized Optional<Table> add(Object identity, SampleField field, HeldRows.Entry entry) {
    Optional<Table> table = Table.allocate(gpu, field, entry);
    table.ifPresentOrElse(
        made -> add(identity, made),
        () -> lowerTo(bytes() + Math.min(Table.bytes(field, entry), gpu.freeBytes()) / 2));
    return table;
  }

  synchronized void release(SharedDeviceMemory table) {
    if (byRows.values().removeIf(shared -> shared.table.equals(table) && --shared.users == 0)) {
      table.lifetime().close();
    }
  }

  /** Frees all tables for a batch that found no room, and gives whether there were any. */
  boolean giveWay() {
    List<SharedDeviceMemory> all;
    synchronized (this) {
      all =
          byRows.values().stream()
              .map(shared -> shared.table)
              .filter(each -> each.bytes() > 0)
              .toList();
      if (!all.isEmpty()) {
        lowerTo(bytes() / 2);
      }
      byRows.values().removeIf(shared -> all.contains(shared.table));
    }
    all.forEach(table -> table.lifetime().close());
    all.forEach(SharedDeviceMemory::awaitUnpinned);
    return !all.isEmpty();
  }

  private void lowerTo(long bytes) {
    ceiling = bytes;
    LoggerFactory.getLogger(Tables.class)
        .warn(
            Setting.spell(
                "{} is out of memory, so it now holds at most {} of features and edges. Set "
                    + Setting.DEVICE_MEMORY
                    + " to choose."),
            gpu,
            Messages.bytes(bytes));
  }
}
