package io.graphflux.live;

import java.time.Duration;

/**
 * How long a live graph's versions can be sampled and replayed, counted back from the latest
 * commit. A version expires once it is past either limit. Immutable: each method gives a new one.
 *
 * <p>New rows stay on the Java heap until compaction writes them to the store's files. It runs in
 * the background once the graph has grown by a quarter and a million rows, or by an eighth of the
 * heap. It uses at most a quarter of the time, unless the heap is running out, and commits wait for
 * it if it falls far behind. It builds the changed parts in memory, so those must fit.
 *
 * <p>Removals, updates and the log are kept for twice the retention period, since a retained batch
 * can hold a label for an event that is one period older. For that long a commit takes about 400
 * bytes of heap, a deleted node about 150, a removed edge 8, and each event a few bits. Updates
 * take no heap: they lie in an unnamed temporary file, at 24 bytes each, 8 for each column of
 * single integers in the graph, and their value. So keep {@code java.io.tmpdir} on a disk. The
 * writer also caches recent short keys, in up to a sixteenth of the heap.
 *
 * <table>
 * <caption>What costs more in a live graph</caption>
 * <tr><th>Case<th>Cost
 * <tr><td>A node with a retained removal or a late edge; in a temporal plan, any node at a version from before the last compaction<td>A pass over its edges, each time it is expanded
 * <tr><td>A retained update to the plan's time column<td>The same, for every node
 * <tr><td>A removal, update or label<td>A pass over the in-edges of its destination
 * <tr><td>A delete<td>A pass over the node's edges. The first one also sorts all edges by source, and the store keeps that order from then on
 * <tr><td>Negatives by degree, or among nodes that have times, except in a temporal feeder<td>A pass over the graph, for each version
 * </table>
 *
 * <p>In a live graph a weight is checked when it is read, and not before the first batch.
 */
public final class Retention {
  private static final Duration LONGEST = Duration.ofDays(365_000);
  private static final Retention DEFAULTS = new Retention(1_000_000, Duration.ofDays(7));

  private final long commits;
  private final Duration age;

  private Retention(long commits, Duration age) {
    this.commits = commits;
    this.age = age;
  }

  /** Seven days, and a million commits. */
  public static Retention defaults() {
    return DEFAULTS;
  }

  /** Keeps so many versions before the latest. A feeder's batch needs the one before its commit. */
  public Retention commits(long count) {
    if (count < 1) {
      throw new IllegalArgumentException("A graph retains at least 1 commit, not " + count + ".");
    }
    return new Retention(count, age);
  }

  /** Keeps the versions that were the latest up to so long before the last commit. */
  public Retention age(Duration time) {
    if (time.isNegative() || time.isZero()) {
      throw new IllegalArgumentException("A graph's retention must be positive, not " + time + ".");
    }
    return new Retention(commits, time.compareTo(LONGEST) > 0 ? LONGEST : time);
  }

  public long commits() {
    return commits;
  }

  public Duration age() {
    return age;
  }
}
