package io.graphflux.spark;

import io.graphflux.draw.internal.Part;
import io.graphflux.frame.ColumnType;
import io.graphflux.graph.GraphInfo;
import io.graphflux.shard.ShardedStore;
import io.graphflux.shard.internal.ShardLayout;
import io.graphflux.spark.internal.ClusterImport;
import io.graphflux.spark.internal.TableRoles;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/**
 * Writes DataFrames as a {@link ShardedStore}. Give it tables and options, and then call {@link
 * #into}.
 */
public final class SparkImport {
  private final Map<Part, TableRoles> tables = new LinkedHashMap<>();
  private int shards;
  private boolean outEdges;
  private boolean overwrite;
  private @Nullable TimeUnit timeUnit;
  private Consumer<String> notices = LoggerFactory.getLogger(SparkImport.class)::info;

  private SparkImport() {}

  public static SparkImport create() {
    return new SparkImport();
  }

  /** The one table of a node type. A type that has none gets the nodes that its edges name. */
  public SparkImport nodes(SparkTable table) {
    return add(table.roles().require(true, "a place in nodes()"));
  }

  /** The one table of a relation. */
  public SparkImport edges(SparkTable table) {
    return add(table.roles().require(false, "a place in edges()"));
  }

  private SparkImport add(TableRoles table) {
    if (tables.putIfAbsent(table.part, table) != null) {
      throw new IllegalArgumentException(
          table.place() + " is given twice. Make one DataFrame of the two, by union or join.");
    }
    return this;
  }

  /** How many shards to write, each by one task. It has no default. */
  public SparkImport shards(int count) {
    shards = ShardLayout.checkCount(count);
    return this;
  }

  /** Whether plans may also follow out-edges, for which the edges are stored once more. */
  public SparkImport outEdges(boolean keep) {
    outEdges = keep;
    return this;
  }

  /** The unit of the store's times, and of times that are given as numbers; seconds by default. */
  public SparkImport timeUnit(TimeUnit unit) {
    timeUnit = ColumnType.time(unit).timeUnit().orElseThrow();
    return this;
  }

  /** Whether a store that is already there may be replaced. */
  public SparkImport overwrite(boolean replace) {
    overwrite = replace;
    return this;
  }

  /** Receives a line for all that was renamed, skipped or filled in. By default they are logged. */
  public SparkImport notices(Consumer<String> listener) {
    notices = listener;
    return this;
  }

  /**
   * Writes the store, all or nothing, and describes it.
   *
   * @param store a folder on any Hadoop file system that the driver and the executors all reach
   * @throws GraphFluxException with the table, row and column of bad input
   */
  public GraphInfo into(String store) {
    if (tables.isEmpty()) {
      throw new IllegalArgumentException("Give at least one table, with nodes() or edges().");
    }
    if (shards == 0) {
      throw new IllegalArgumentException("Say how many shards to write, with shards().");
    }
    return ClusterImport.run(
        List.copyOf(tables.values()),
        new ClusterImport.Options(shards, outEdges, overwrite, timeUnit, notices),
        store);
  }
}
