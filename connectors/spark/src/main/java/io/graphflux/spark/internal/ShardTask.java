package io.graphflux.spark.internal;

import io.graphflux.GraphFluxException;
import io.graphflux.files.internal.Scratch;
import io.graphflux.frame.Column;
import io.graphflux.frame.ColumnType;
import io.graphflux.frame.ElementType;
import io.graphflux.graph.Relation;
import io.graphflux.graph.TypeInfo;
import io.graphflux.graph.internal.ColumnRef;
import io.graphflux.graph.internal.Part;
import io.graphflux.shard.internal.ShardBuilder;
import io.graphflux.shard.internal.ShardLayout;
import io.graphflux.shard.internal.ShardReceipt;
import io.graphflux.spark.internal.Pieces.Piece;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.LongPredicate;
import org.apache.commons.io.FileUtils;
import org.apache.spark.sql.Row;
import org.jspecify.annotations.Nullable;

/**
 * Builds one shard from its sorted pieces, in mapped files on the executor's disk, and uploads it.
 */
final class ShardTask {
  private static final ColumnType INT32 = ColumnType.of(ElementType.INT32);
  private static final ColumnType INT64 = ColumnType.of(ElementType.INT64);

  private final ShardLayout layout;
  private final int shard;
  private final Iterator<Row> rows;
  private final Scratch scratch;
  private final ShardBuilder builder;
  private @Nullable Piece next;

  private ShardTask(ShardLayout layout, int shard, Iterator<Row> rows, Scratch scratch) {
    this.layout = layout;
    this.shard = shard;
    this.rows = rows;
    this.scratch = scratch;
    builder = new ShardBuilder(layout, shard, scratch, scratch.lifetime());
    advance();
  }

  static ShardReceipt run(ShardLayout layout, int shard, Iterator<Row> rows, StoreTarget target) {
    Path folder = LocalDisk.folder().resolve(target.newShard(shard));
    try (Scratch scratch = scratch()) {
      ShardTask task = new ShardTask(layout, shard, rows, scratch);
      Part.all(layout.graph()).forEach(task::read);
      ShardReceipt receipt = task.builder.write(folder);
      target.upload(folder);
      return receipt;
    } catch (InternalError e) {
      throw new GraphFluxException(
          "A mapped file of shard "
              + shard
              + " failed. Check that the executor's disk has room in "
              + folder.getParent()
              + ".",
          e);
    } finally {
      FileUtils.deleteQuietly(folder.toFile());
    }
  }

  /** All of it is on disk, since Spark would not count it against the executor's memory. */
  static Scratch scratch() {
    return new Scratch(LocalDisk.folder(), 0);
  }

  private void read(Part part) {
    TypeInfo info = part.info(layout.graph());
    int base = Pieces.sectionsOf(part, layout);
    if (!info.columns().isEmpty()) {
      Iterator<Column> columns = dealt(base + Pieces.ROWS, info.count(), info.columns().values());
      info.columns()
          .keySet()
          .forEach(name -> builder.column(new ColumnRef(part, name), columns.next()));
    }
    if (part instanceof Part.Edges edges) {
      Iterator<Column> ends = dealt(base + Pieces.ENDS, info.count(), List.of(INT32, INT32));
      builder.ends(edges.relation(), ends.next(), ends.next());
      readOwned(base + Pieces.IN, edges, false);
      if (layout.outEdges()) {
        readOwned(base + Pieces.OUT, edges, true);
      }
    }
    int section = base + Pieces.SPLIT;
    for (Map.Entry<String, Long> split : info.splits().entrySet()) {
      builder.split(
          part,
          split.getKey(),
          dealt(section++, split.getValue(), List.of(part instanceof Part.Nodes ? INT32 : INT64))
              .next());
    }
  }

  /** Reads this shard's rows of a section, and checks that each is there exactly once. */
  private Iterator<Column> dealt(int section, long countOfAll, Collection<ColumnType> types) {
    Unpacker columns = new Unpacker(scratch, types);
    long count = 0;
    boolean inPlace = true;
    for (; next != null && next.section() == section; advance()) {
      inPlace &= next.major() == layout.rowAt(shard, count++);
      columns.add(next.packed());
    }
    if (!inPlace || count != layout.rowsIn(shard, countOfAll)) {
      throw new GraphFluxException(
          "Shard "
              + shard
              + " did not get the rows that were counted. "
              + NumberedTable.UNSTABLE
              + ".");
    }
    return columns.finish();
  }

  private void readOwned(int section, Part.Edges part, boolean outward) {
    Relation relation = part.relation();
    TypeInfo edges = part.info(layout.graph());
    TypeInfo neighbors =
        new Part.Nodes(outward ? relation.destination() : relation.source()).info(layout.graph());
    List<String> draws = ShardLayout.drawColumns(edges);
    List<String> times = ShardLayout.neighborTimes(neighbors);
    List<ColumnType> types = new ArrayList<>(List.of(INT32, INT64, INT32));
    draws.forEach(name -> types.add(edges.columns().get(name)));
    types.addAll(Collections.nCopies(edges.splits().size(), ColumnType.of(ElementType.BOOL)));
    times.forEach(name -> types.add(neighbors.columns().get(name)));
    Unpacker unpacker = new Unpacker(scratch, types);
    Packer packer = new Packer();
    for (; next != null && next.section() == section; advance()) {
      unpacker.add(
          packer
              .add(next.major(), Integer.BYTES)
              .add(next.minor(), Long.BYTES)
              .add(next.packed())
              .take());
    }
    Iterator<Column> columns = unpacker.finish();
    Column owners = columns.next();
    Column ids = columns.next();
    Column others = columns.next();
    Map<String, Column> drawColumns = named(draws, columns);
    Map<String, LongPredicate> splits = new LinkedHashMap<>();
    named(edges.splits().keySet(), columns)
        .forEach((name, marks) -> splits.put(name, place -> marks.getLong(place) != 0));
    builder.edges(
        relation,
        outward,
        new ShardBuilder.Owned(owners, others, ids, drawColumns, named(times, columns), splits));
  }

  private static Map<String, Column> named(Collection<String> names, Iterator<Column> columns) {
    Map<String, Column> named = new LinkedHashMap<>();
    names.forEach(name -> named.put(name, columns.next()));
    return named;
  }

  private void advance() {
    next = rows.hasNext() ? new Piece(rows.next()) : null;
  }
}
