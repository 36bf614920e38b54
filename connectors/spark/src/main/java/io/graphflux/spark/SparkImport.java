package io.graphflux.spark;

import io.graphflux.GraphFluxException;
import io.graphflux.files.SimilarNames;
import io.graphflux.frame.ColumnType;
import io.graphflux.graph.AdjacencyFormat;
import io.graphflux.graph.GraphInfo;
import io.graphflux.graph.internal.Part;
import io.graphflux.shard.ShardedStore;
import io.graphflux.shard.internal.ShardLayout;
import io.graphflux.spark.internal.ClusterImport;
import io.graphflux.spark.internal.TableRoles;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/**
 * Writes DataFrames as a {@link ShardedStore}, as {@code GraphImport} does files. Set its options,
 * and then call {@link #into}. Each option changes this import and returns it.
 *
 * <p>It holds nothing that must be closed. The session and the DataFrames stay the caller's, and
 * whatever it caches in Spark is released before {@link #into} returns or throws.
 */
public final class SparkImport {
  private final List<TableRoles> tables;
  private int shards;
  private boolean outEdges;
  private boolean overwrite;
  private SimilarNames similarNames = SimilarNames.ERROR;
  private @Nullable TimeUnit timeUnit;
  private Consumer<String> notices = LoggerFactory.getLogger(SparkImport.class)::info;

  private SparkImport(List<TableRoles> tables) {
    this.tables = tables;
  }

  /** As {@link #of(List)}. */
  public static SparkImport of(SparkTable... tables) {
    return of(List.of(tables));
  }

  /**
   * One table for each relation, and at most one for each node type. A type that has none gets the
   * nodes that its edges name.
   */
  public static SparkImport of(List<SparkTable> tables) {
    if (tables.isEmpty()) {
      throw new IllegalArgumentException("Give at least one table.");
    }
    List<TableRoles> all = tables.stream().map(SparkTable::roles).toList();
    Set<Part> given = new HashSet<>();
    for (TableRoles table : all) {
      if (!given.add(table.part)) {
        throw new IllegalArgumentException(
            table.place() + " is given twice. Make one DataFrame of the two, by union or join.");
      }
    }
    return new SparkImport(all);
  }

  /** How many shards to write, each by one task. It has no default. */
  public SparkImport shards(int count) {
    shards = ShardLayout.checkCount(count);
    return this;
  }

  /**
   * The formats of the edges to keep, as for {@link ShardedStore#save}: with CSR among them, plans
   * may also follow out-edges.
   */
  public SparkImport formats(AdjacencyFormat... kept) {
    outEdges = List.of(kept).contains(AdjacencyFormat.CSR);
    return this;
  }

  /** The unit of the store's times, and of times that are given as numbers; seconds by default. */
  public SparkImport timeUnit(TimeUnit unit) {
    timeUnit = ColumnType.time(unit).timeUnit().orElseThrow();
    return this;
  }

  /** {@link SimilarNames#ERROR} by default. */
  public SparkImport similarNames(SimilarNames choice) {
    similarNames = choice;
    return this;
  }

  /** Whether a store that is already there may be replaced. */
  public SparkImport overwrite(boolean replace) {
    overwrite = replace;
    return this;
  }

  /** Receives a line for all that was assumed, skipped or filled in. By default they are logged. */
  public SparkImport notices(Consumer<String> listener) {
    notices = listener;
    return this;
  }

  /**
   * Writes the store, all or nothing, and describes it.
   *
   * @param store a folder on any Hadoop file system that the driver and the executors all reach
   * @throws IllegalArgumentException if {@link #shards} was not called, or a table names a column
   *     that it lacks
   * @throws GraphFluxException with the table, row and column of bad input
   */
  public GraphInfo into(String store) {

    if (shards == 0) {
      throw new IllegalArgumentException("Say how many shards to write, with shards().");
    }
    return ClusterImport.run(
        tables,
        new ClusterImport.Options(shards, outEdges, overwrite, timeUnit, similarNames, notices),
        store);
  }
}
