package io.graphflux.live.internal.log;

import io.graphflux.frame.ColumnType;
import io.graphflux.internal.ByteReader;
import io.graphflux.internal.ByteWriter;
import io.graphflux.live.internal.event.GrowingRows;
import io.graphflux.memory.internal.IntList;
import io.graphflux.memory.internal.LongList;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * What one commit does to one node type or relation.
 *
 * <pre>
 * | rows added | their sources | destinations | each column's rows | ids removed | sources | destinations
 * | for each column: the ids that are updated, and their new rows
 * </pre>
 *
 * Columns come in the order of their table, and a node type has no ends. Its <i>order</i>, which a
 * commit of format 1 lacks, is written apart:
 *
 * <pre>
 * | the {@link Steps} of the rows added | of the removals
 * | for each column: those of the updates, and a bit for each that is a new node's first value
 * </pre>
 */
public final class Section {
  public final IntList sources;
  public final IntList destinations;
  public final List<GrowingRows> columns;
  public final LongList removed;
  public final IntList removedSources;
  public final IntList removedDestinations;
  public final List<Updates> updates = new ArrayList<>();
  public final IntList addedAt = new IntList();
  public final IntList removedAt = new IntList();
  public int added;

  /**
   * Of two for one id, the later holds.
   *
   * @param firsts marks those that give a node of this commit its first value
   * @param latest by id, the row of those that were {@linkplain #add added} here, and not read
   * @param replaced for each of those, the row that was its id's latest before it, or -1
   */
  public record Updates(
      LongList ids,
      GrowingRows rows,
      IntList steps,
      BitSet firsts,
      Map<Long, Integer> latest,
      IntList replaced) {
    Updates(LongList ids, GrowingRows rows) {
      this(ids, rows, new IntList(), new BitSet(0), new HashMap<>(), new IntList());
    }

    public void add(long id, byte[] value, int step, boolean isFirst) {
      replaced.add(Objects.requireNonNullElse(latest.put(id, ids.size()), -1));
      firsts.set(ids.size(), isFirst);
      ids.add(id);
      rows.add(value);
      steps.add(step);
    }

    private void truncate(int count) {
      for (int row = ids.size() - 1; row >= count; row--) {
        int earlier = replaced.array()[row];
        latest.compute(ids.get(row), (id, last) -> earlier < 0 ? null : earlier);
      }
      ids.resize(count);
      rows.truncate(count);
      steps.resize(count);
      replaced.resize(count);
      firsts.clear(count, Math.max(count, firsts.length()));
    }
  }

  public Section(List<ColumnType> types) {
    sources = new IntList();
    destinations = new IntList();
    columns = types.stream().map(GrowingRows::new).toList();
    removed = new LongList();
    removedSources = new IntList();
    removedDestinations = new IntList();
    types.forEach(type -> updates.add(new Updates(new LongList(), new GrowingRows(type))));
  }

  public Section(List<ColumnType> types, ByteReader in) {
    added = in.getInt();
    sources = new IntList(in.ints());
    destinations = new IntList(in.ints());
    columns = types.stream().map(type -> GrowingRows.read(type, in)).toList();
    removed = new LongList(in.longs());
    removedSources = new IntList(in.ints());
    removedDestinations = new IntList(in.ints());
    types.forEach(
        type -> updates.add(new Updates(new LongList(in.longs()), GrowingRows.read(type, in))));
  }

  /** Gives what takes back all that is added from now on. */
  public Runnable mark() {
    int rows = added;
    int removals = removed.size();
    int[] updated = updates.stream().mapToInt(each -> each.ids.size()).toArray();
    return () -> {
      added = rows;
      columns.forEach(column -> column.truncate(rows));
      Stream.of(sources, destinations, addedAt)
          .forEach(list -> list.resize(Math.min(rows, list.size())));
      removed.resize(removals);
      Stream.of(removedSources, removedDestinations, removedAt)
          .forEach(list -> list.resize(Math.min(removals, list.size())));
      IntStream.range(0, updated.length).forEach(i -> updates.get(i).truncate(updated[i]));
    };
  }

  public boolean isEmpty() {
    return added == 0 && removed.size() == 0 && !hasUpdates();
  }

  public boolean hasUpdates() {
    return updates.stream().anyMatch(each -> each.ids.size() > 0);
  }

  /** The step of its last new row or update. */
  public int lastStep() {
    return Stream.concat(Stream.of(addedAt), updates.stream().map(Updates::steps))
        .mapToInt(steps -> steps.size() == 0 ? 0 : steps.array()[steps.size() - 1])
        .max()
        .orElseThrow();
  }

  void writeOrder(ByteWriter out) {
    out.putLongs(Steps.pack(addedAt)).putLongs(Steps.pack(removedAt));
    updates.forEach(
        each -> out.putLongs(Steps.pack(each.steps)).putLongs(each.firsts.toLongArray()));
  }

  /** Reads what {@link #writeOrder} wrote, list by list. Empty lists give every event step 0. */
  void readOrder(Supplier<long[]> lists) {
    Steps.unpack(lists.get(), added, addedAt);
    Steps.unpack(lists.get(), removed.size(), removedAt);
    for (Updates each : updates) {
      Steps.unpack(lists.get(), each.ids.size(), each.steps);
      each.firsts.or(BitSet.valueOf(lists.get()));
    }
  }

  void write(ByteWriter out) {
    out.putInt(added);
    putEnds(out, sources, destinations);
    columns.forEach(column -> column.write(out));
    out.putLongs(removed.array(), removed.size());
    putEnds(out, removedSources, removedDestinations);
    updates.forEach(each -> each.rows.write(out.putLongs(each.ids.array(), each.ids.size())));
  }

  private static void putEnds(ByteWriter out, IntList from, IntList to) {
    out.putInts(from.array(), from.size()).putInts(to.array(), to.size());
  }
}
