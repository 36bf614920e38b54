package io.graphflux.live.internal.overlay;

import io.graphflux.graph.internal.ColumnRef;
import io.graphflux.graph.internal.Part;
import io.graphflux.live.internal.log.Addition;
import io.graphflux.memory.internal.Space;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;

/**
 * What all tables of one {@link State} share: its checkpoint, its scratch memory, and the commit
 * that added each type and column.
 *
 * @param scratch holds updates and removals
 * @param since by part and column, or the empty name for the part itself, the commit that added it.
 *     What the graph had from the start is not in it
 */
record TableContext(Checkpoint checkpoint, Space scratch, Map<ColumnRef, Long> since) {
  TableContext(Checkpoint checkpoint, Space scratch) {
    this(checkpoint, scratch, new ConcurrentHashMap<>());
    Stream.ofNullable(checkpoint.added())
        .flatMap(List::stream)
        .forEach(each -> note(new Addition(each.part(), each.column(), null, null), each.commit()));
  }

  void note(Addition addition, long commit) {
    since.put(
        new ColumnRef(addition.toPart(), Objects.requireNonNullElse(addition.column(), "")),
        commit);
  }

  long since(Part part) {
    return since(part, "");
  }

  long since(Part part, String column) {
    return since.getOrDefault(new ColumnRef(part, column), 0L);
  }
}
