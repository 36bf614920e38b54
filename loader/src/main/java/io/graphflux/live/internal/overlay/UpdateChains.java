package io.graphflux.live.internal.overlay;

import io.graphflux.frame.ElementType;
import io.graphflux.frame.internal.Elements;
import io.graphflux.live.internal.event.AppendOnlyList;
import io.graphflux.live.internal.event.RowValues;
import io.graphflux.memory.internal.PairTable;
import io.graphflux.memory.internal.Region;
import io.graphflux.memory.internal.Space;

/**
 * One column's retained updates, outside the heap, as a linked list for each row, newest first. An
 * update is identified by its address. One thread adds, and readers take no lock.
 *
 * <pre>
 * | the earlier one's address | moment, above a bit for a first value | clocks: int32 | length: int32
 * | a time for each clock | the value
 * </pre>
 */
final class UpdateChains implements RowValues {
  static final long NONE = 0;

  private static final int MOMENT = 8;
  private static final int CLOCKS = 16;
  private static final int LENGTH = 20;
  private static final int TIMES = 24;
  private static final int FIRST_PAGE = 1 << 12;
  private static final int LARGEST_PAGE = 1 << 20;

  private final ElementType element;
  private final Space space;
  private final LongsById latest;
  private final AppendOnlyList<Region> pages = new AppendOnlyList<>();
  private long used;

  UpdateChains(ElementType element, Space space) {
    this.element = element;
    this.space = space;
    latest = new LongsById(space);
  }

  /** {@code isFirst} marks the first value of a node that came in the same commit. */
  void add(long id, long moment, boolean isFirst, long[] times, byte[] value) {
    long size = TIMES + (long) times.length * Long.BYTES + value.length;
    long room = pages.size() == 0 ? 0 : pages.get(pages.size() - 1).size();
    if (used + size > room) {
      pages.add(
          space.allocate(Math.max(size, Math.min(LARGEST_PAGE, Math.max(FIRST_PAGE, 2 * room)))));
      used = 0;
    }
    Region page = pages.get(pages.size() - 1);
    page.putLong(used, latest.get(id));
    page.putLong(used + MOMENT, moment << 1 | (isFirst ? 1 : 0));
    page.putInt(used + CLOCKS, times.length);
    page.putInt(used + LENGTH, value.length);
    for (int clock = 0; clock < times.length; clock++) {
      page.putLong(used + TIMES + (long) clock * Long.BYTES, times[clock]);
    }
    page.put(used + size - value.length, value);
    latest.set(id, PairTable.pair(pages.size(), (int) used));
    used += (size + Long.BYTES - 1) & -Long.BYTES;
  }

  /** The last that arrived for a row, or {@link #NONE}. */
  long latestOf(long id) {
    return latest.get(id);
  }

  long before(long update) {
    return pageOf(update).getLong(PairTable.low(update));
  }

  boolean isSeenFrom(long update, ReadPoint point) {
    Region page = pageOf(update);
    long at = PairTable.low(update);
    long marked = page.getLong(at + MOMENT);
    if (marked >> 1 >= point.moment() && !((marked & 1) == 1 && point.firstValues())) {
      return false;
    }
    // It was made before a clock that was added later.
    return point.clock() == ReadPoint.UNTIMED
        || point.clock() >= page.getInt(at + CLOCKS)
        || point.isAfter(page.getLong(at + TIMES + (long) point.clock() * Long.BYTES));
  }

  @Override
  public byte[] bytes(long update) {
    return pageOf(update).slice(valueAt(update), lengthOf(update)).toByteArray();
  }

  @Override
  public void copyTo(long update, Region target, long at) {
    target.put(at, pageOf(update), valueAt(update), lengthOf(update));
  }

  @Override
  public long integer(long update) {
    return Elements.readLong(element, pageOf(update), valueAt(update));
  }

  @Override
  public double number(long update) {
    return Elements.readDouble(element, pageOf(update), valueAt(update));
  }

  private Region pageOf(long update) {
    return pages.get(PairTable.high(update) - 1);
  }

  private long valueAt(long update) {
    long at = PairTable.low(update);
    return at + TIMES + (long) pageOf(update).getInt(at + CLOCKS) * Long.BYTES;
  }

  private int lengthOf(long update) {
    return pageOf(update).getInt((long) PairTable.low(update) + LENGTH);
  }
}
