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
 * and then call {@link #into}. Each option changes this import and returns it. It needs Spark 4.1
 * or a later 4.x. {@link SparkTable} says how columns are stored, and how ids are given.
 *
 * <pre>{@code
 * GraphInfo info = SparkImport.of(
 *         SparkTable.nodes("user", users).key("id").features("age", "embedding").label("fraud"),
 *         SparkTable.edges(Relation.parse("user:pays:user"), payments)
 *             .source("payer").destination("payee"))
 *     .shards(64)
 *     .into("hdfs:///graphs/payments");
 * }</pre>
 *
 * <p>It holds nothing that must be closed. The session and the DataFrames stay the caller's, and
 * whatever it caches in Spark is released before {@link #into} returns or throws.
 *
 * <h2>Memory and disk</h2>
 *
 * <p>The driver holds each partition's counts, Spark's sample of the sort keys, the class names,
 * and the ids of any table that is smaller than {@code spark.sql.autoBroadcastJoinThreshold}. The
 * tables, with their ids, stay on the executors' disks until the import ends. A task builds its
 * shard in mapped files under {@code spark.local.dir}, which should have room for three times the
 * shard for each task that runs at once. Beside Spark's own sort, the task's heap holds one byte
 * for each node of the shard.
 *
 * <h2>Failures</h2>
 *
 * <p>Each attempt of a task uploads under a folder name of its own. The driver commits by renaming
 * {@code graph.json.next} to {@code graph.json}, and then removes every folder that this file does
 * not list, so retried and speculative tasks leave nothing. An import that fails removes its own
 * folders and keeps the store that was there. If the driver is killed, the next import removes
 * them. Run one import into a folder at a time: a later one makes the earlier one fail.
 *
 * <p>On HDFS and local disks, {@code graph.json} is replaced in one step. An object store deletes
 * the old one first. If the import stops just then, rename {@code graph.json.next} to {@code
 * graph.json}.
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
   * One table for each relation, and at most one for each node type. So union or join several
   * DataFrames first. A node type with no table gets the nodes that its edges name.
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
   * The formats of the edges to keep, as for {@link ShardedStore#save}: CSC by default. With CSR
   * among them, plans may also follow out-edges.
   */
  public SparkImport formats(AdjacencyFormat... kept) {
    outEdges = List.of(kept).contains(AdjacencyFormat.CSR);
    return this;
  }

  /**
   * The unit of the store's times, and of times that are given as numbers; seconds by default. A
   * timestamp finer than the unit, or too large for int64 in it, is an error.
   */
  public SparkImport timeUnit(TimeUnit unit) {
    timeUnit = ColumnType.time(unit).timeUnit().orElseThrow();
    return this;
  }

  /**
   * What to do with class names that differ only slightly, as in letter case; {@link
   * SimilarNames#ERROR} by default.
   */
  public SparkImport similarNames(SimilarNames choice) {
    similarNames = choice;
    return this;
  }

  /**
   * Whether a store that is already there may be replaced; false by default. Replacing deletes the
   * old shards, so stop their workers first.
   */
  public SparkImport overwrite(boolean replace) {
    overwrite = replace;
    return this;
  }

  /**
   * Receives a line for each column that was renamed, skipped or filled in, and each node type with
   * no table. By default they are logged.
   */
  public SparkImport notices(Consumer<String> listener) {
    notices = listener;
    return this;
  }

  /**
   * Writes the store, all or nothing, and describes it. These are errors, which name the table, and
   * the row and column where there is one:
   *
   * <ul>
   *   <li>a streaming DataFrame, or an edge table whose column names contradict the default ends,
   *       as {@code dst} before {@code src} does;
   *   <li>a null id, order or feature;
   *   <li>a key that is listed twice, or an edge to a node that the node table lacks;
   *   <li>arrays of different shapes in one column;
   *   <li>a map, a struct, an interval, an array of text, or binary that is not an id;
   *   <li>too many classes in a column, or too many splits in a table.
   * </ul>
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
