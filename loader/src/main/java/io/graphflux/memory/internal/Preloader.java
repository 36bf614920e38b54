package io.graphflux.memory.internal;

import io.graphflux.GraphFluxException;
import io.graphflux.internal.Messages;
import io.graphflux.internal.Setting;
import io.graphflux.internal.Threads;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Moves the mapped rows that a plan reads onto huge pages. No value changes when they move. */
public final class Preloader {
  /** Leaves rows where they are. */
  public static final Preloader NEVER = new Preloader(null, false);

  private static final Logger LOG = LoggerFactory.getLogger(Preloader.class);

  private static final long FITS_ANYWHERE = 256 << 20;

  private final @Nullable Arena arena;
  private final boolean always;
  private final Set<Rows> taken = new HashSet<>();

  private Preloader(@Nullable Arena arena, boolean always) {
    this.arena = arena;
    this.always = always;
  }

  /** Copies whatever is read, before the first batch. */
  public static Preloader always(Arena arena) {
    return new Preloader(arena, true);
  }

  /** Copies in the background, as long as all copies stay under a quarter of the free memory. */
  public static Preloader whenItFits(Arena arena) {
    return new Preloader(arena, false);
  }

  /** Tells of rows that are about to be read at random. */
  public synchronized void expect(Collection<Rows> reads) {
    List<Rows> mapped = reads.stream().distinct().filter(Rows::isMapped).toList();
    boolean areNew = false;
    for (Rows rows : mapped) {
      areNew |= rows.expectedFirst();
    }
    if (areNew
        && !always
        && byteSize(mapped) > FITS_ANYWHERE
        && byteSize(mapped) > FreeMemory.bytes()) {
      // The pages that the kernel reads ahead would only push out those that are needed.
      mapped.forEach(Rows::readSingly);
    } else if (arena != null) {
      preload(mapped, arena);
    }
  }

  private void preload(List<Rows> mapped, Arena arena) {
    List<Rows> wanted =
        mapped.stream()
            .filter(rows -> !taken.contains(rows) && (always || HugePages.suit(rows.byteSize())))
            .toList();
    if (wanted.isEmpty()) {
      return;
    }
    long needed = byteSize(wanted);
    long free = FreeMemory.bytes();
    if (always) {
      if (needed > free) {
        throw new GraphFluxException(
            "Preloading needs "
                + Messages.bytes(needed)
                + ", but "
                + Messages.bytes(free)
                + " of memory is free. Pass "
                + Setting.PRELOAD.to("no")
                + ".");
      }
      copy(wanted, arena);
      taken.addAll(wanted);
    } else if (needed + byteSize(taken) < free / 4) {
      taken.addAll(wanted);

      Threads.named("preload").newThread(() -> copyIfPossible(wanted, arena)).start();
    }
  }

  private static void copyIfPossible(List<Rows> wanted, Arena arena) {
    try {
      copy(wanted, arena);
    } catch (GraphFluxException | InternalError e) {
      LOG.debug("The rows stay mapped", e);
    }
  }

  private static void copy(List<Rows> wanted, Arena arena) {
    for (Rows rows : wanted) {
      if (!arena.lifetime().tryPin()) {
        return;
      }
      try {
        rows.moveTo(arena);
      } finally {
        arena.lifetime().unpin();
      }
    }
  }

  private static long byteSize(Collection<Rows> all) {
    return all.stream().mapToLong(Rows::byteSize).sum();
  }
}
