package io.graphflux.spark.internal;

import io.graphflux.GraphFluxException;
import io.graphflux.files.SimilarNames;
import io.graphflux.graph.GraphInfo;
import io.graphflux.graph.Relation;
import io.graphflux.graph.TypeInfo;
import io.graphflux.graph.internal.GraphInfoJson;
import io.graphflux.graph.internal.Part;
import io.graphflux.internal.Json;
import io.graphflux.internal.Messages;
import io.graphflux.shard.internal.ShardLayout;
import io.graphflux.shard.internal.ShardManifest;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import org.apache.spark.SparkException;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.functions;
import org.apache.spark.sql.types.DataTypes;
import org.jspecify.annotations.Nullable;

/**
 * The driver's side of an import: it numbers the tables, has the shards built, and commits them.
 */
public final class ClusterImport {
  private final Options options;

  /** In the order given, and then the node types that only edges name. */
  private final Map<Part, NumberedTable> tables = new LinkedHashMap<>();

  /** The settings of {@code SparkImport}. The time unit is null if none was given. */
  public record Options(
      int shards,
      boolean outEdges,
      boolean overwrite,
      @Nullable TimeUnit timeUnit,
      SimilarNames similarNames,
      Consumer<String> notices) {}

  private ClusterImport(Options options) {
    this.options = options;
  }

  public static GraphInfo run(List<TableRoles> given, Options options, String store) {
    List<BoundTable> bound = given.stream().map(roles -> new BoundTable(roles, options)).toList();
    StoreTarget target =
        StoreTarget.open(
            HadoopFolder.of(store, given.get(0).rows.sparkSession()), options.overwrite);
    ClusterImport job = new ClusterImport(options);
    boolean committed = false;
    try {
      ShardManifest manifest = job.write(job.number(bound), target);
      target.commit(manifest);
      committed = true;
      return manifest.info();
    } catch (SparkException e) {
      throw Jobs.ownFailure(e)
          .orElseGet(
              () ->
                  new GraphFluxException(
                      "Spark could not finish the import: " + Messages.clause(e) + ".", e));
    } finally {
      if (!committed) {
        target.abandon();
      }
      job.tables.values().forEach(table -> table.rows().unpersist());
    }
  }

  private ShardLayout number(List<BoundTable> bound) {
    Map<String, TypeInfo> nodes = new LinkedHashMap<>();
    Map<Relation, TypeInfo> relations = new LinkedHashMap<>();
    for (BoundTable table : bound) {
      NumberedTable numbered = add(table);
      if (numbered.part() instanceof Part.Edges edges) {
        relations.put(edges.relation(), numbered.info());
      } else if (numbered.part() instanceof Part.Nodes listed) {
        checkDistinct(numbered);
        nodes.put(listed.type(), numbered.info());
      }
    }
    for (Relation relation : relations.keySet()) {
      for (String type : List.of(relation.source(), relation.destination())) {
        nodes.computeIfAbsent(
            type, absent -> add(new BoundTable(nodesOfEdges(type), options)).info());
      }
    }
    GraphInfo graph =
        new GraphInfo(
            "", nodes, relations, new TypeInfo(1, Map.of(), Map.of()), Map.of(), Map.of());
    if (graph.nodeCount() == 0) {
      throw new GraphFluxException(
          "The tables have no rows, so there is no node. Check their paths and filters.");
    }
    return new ShardLayout(graph, options.shards, options.outEdges);
  }

  private NumberedTable add(BoundTable table) {
    NumberedTable numbered = NumberedTable.of(table, options.notices);
    tables.put(numbered.part(), numbered);
    return numbered;
  }

  private static void checkDistinct(NumberedTable nodes) {
    List<Row> repeated =
        nodes
            .rows()
            .groupBy(RowEncoder.FIRST)
            .count()
            .filter(functions.col("count").gt(1))
            .takeAsList(1);
    if (!repeated.isEmpty()) {
      throw new GraphFluxException(
          nodes.roles().place()
              + ": node "
              + Messages.quote(repeated.get(0).get(0))
              + " is listed "
              + Messages.count(repeated.get(0).getLong(1))
              + " times. Keep one row for it, as with dropDuplicates().");
    }
  }

  /**
   * The table of a type that has none: by first appearance if all its edges have an order, else by
   * key.
   */
  private TableRoles nodesOfEdges(String type) {
    options.notices.accept(
        "The node type "
            + Messages.quote(type)
            + " has no table, so it gets the nodes that its edges name.");
    List<Dataset<Row>> mentions = new ArrayList<>();
    boolean ordered = true;
    long before = 0;
    for (NumberedTable table : tables.values()) {
      if (table.part() instanceof Part.Edges edges) {
        Column place = functions.col(NumberedTable.ID).plus(before).multiply(2);
        if (edges.relation().source().equals(type)) {
          mentions.add(table.rows().select(functions.col(RowEncoder.FIRST), place));
          ordered &= !table.roles().order.isEmpty();
        }
        if (edges.relation().destination().equals(type)) {
          mentions.add(table.rows().select(functions.col(RowEncoder.SECOND), place.plus(1)));
          ordered &= !table.roles().order.isEmpty();
        }
        before += table.info().count();
      }
    }
    boolean integers =
        mentions.stream()
            .allMatch(rows -> rows.schema().fields()[0].dataType().equals(DataTypes.LongType));
    Dataset<Row> firsts =
        mentions.stream()
            .map(
                rows ->
                    rows.toDF("key", "place")
                        .withColumn("key", functions.col("key").cast(integers ? "long" : "string")))
            .reduce(Dataset::union)
            .orElseThrow()
            .groupBy("key")
            .agg(functions.min("place").as("place"));
    TableRoles nodes =
        new TableRoles(new Part.Nodes(type), ordered ? firsts : firsts.drop("place"));
    if (ordered) {
      nodes.order.add("place");
    }
    return nodes;
  }

  /** Spark's Scala throws the checked exception without declaring it. */
  private ShardManifest write(ShardLayout layout, StoreTarget target) throws SparkException {
    byte[] graph = layout.graph().toJson().getBytes(StandardCharsets.UTF_8);
    int shards = layout.shardCount();
    boolean outEdges = layout.outEdges();
    return ShardManifest.of(
        layout,
        Pieces.byShard(tables, layout)
            .javaRDD()
            .mapPartitionsWithIndex(
                (shard, rows) ->
                    List.of(
                            ShardTask.run(
                                new ShardLayout(
                                    GraphInfoJson.read(Json.parse(graph)), shards, outEdges),
                                shard,
                                rows,
                                target))
                        .iterator(),
                false)
            .collect());
  }
}
