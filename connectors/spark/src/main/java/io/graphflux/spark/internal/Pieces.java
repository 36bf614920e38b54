package io.graphflux.spark.internal;

import io.graphflux.GraphFluxException;
import io.graphflux.files.internal.Splits;
import io.graphflux.graph.internal.Part;
import io.graphflux.internal.Messages;
import io.graphflux.shard.internal.ShardLayout;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import org.apache.spark.api.java.function.FlatMapFunction;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Encoders;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.RowFactory;
import org.apache.spark.sql.functions;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.StructType;

/**
 * Turns numbered tables into the rows that Spark shuffles to the shards' tasks. Each such row, a
 * piece, belongs to one section of one shard.
 *
 * <pre>
 * section   major            minor     packed
 * ROWS      id               0         the columns
 * ENDS      edge id          0         source, destination
 * IN, OUT   owner            edge id   neighbour, the edge's beside, the neighbour's beside
 * SPLIT+i   position         0         id
 * </pre>
 *
 * A piece belongs to the shard of its major number.
 */
final class Pieces {
  static final int ROWS = 0;
  static final int ENDS = 1;
  static final int IN = 2;
  static final int OUT = 3;
  static final int SPLIT = 4;

  private static final StructType SCHEMA =
      new StructType()
          .add("section", DataTypes.IntegerType, false)
          .add("major", DataTypes.LongType, false)
          .add("minor", DataTypes.LongType, false)
          .add("packed", DataTypes.BinaryType, false);

  /** One row of the result. */
  record Piece(int section, long major, long minor, byte[] packed) {
    Piece(Row row) {
      this(row.getInt(0), row.getLong(1), row.getLong(2), row.getAs(3));
    }
  }

  private Pieces() {}

  /** The number of a part's first section. */
  static int sectionsOf(Part part, ShardLayout layout) {
    return Part.all(layout.graph()).indexOf(part) * (SPLIT + Splits.MOST_SPLITS);
  }

  /** Partition i has the pieces of shard i, sorted by section, major and minor. */
  static Dataset<Row> byShard(Map<Part, NumberedTable> tables, ShardLayout layout) {
    List<Dataset<Row>> all = new ArrayList<>();
    tables.forEach(
        (part, table) -> {
          all.add(rowsAndSplits(table, sectionsOf(part, layout)));
          if (part instanceof Part.Edges edges) {
            Dataset<Row> joined = table.rows().drop(RowEncoder.PACKED, NumberedTable.POSITIONS);
            joined =
                join(
                    joined,
                    RowEncoder.FIRST,
                    Messages.named(tables, new Part.Nodes(edges.relation().source()), "table"));
            joined =
                join(
                    joined,
                    RowEncoder.SECOND,
                    Messages.named(
                        tables, new Part.Nodes(edges.relation().destination()), "table"));
            all.add(
                joined.flatMap(
                    new EdgeCutter(
                        table.roles().place(),
                        edges.relation().source(),
                        edges.relation().destination(),
                        sectionsOf(part, layout),
                        layout.outEdges()),
                    Encoders.row(SCHEMA)));
          }
        });
    return all.stream()
        .reduce(Dataset::union)
        .orElseThrow()
        .repartitionById(
            layout.shardCount(), functions.col("major").mod(layout.shardCount()).cast("int"))
        .sortWithinPartitions("section", "major", "minor");
  }

  private static Dataset<Row> rowsAndSplits(NumberedTable table, int base) {
    int idBytes = table.roles().isOfNodes() ? Integer.BYTES : Long.BYTES;
    boolean hasColumns = !table.info().columns().isEmpty();
    FlatMapFunction<Row, Row> cut =
        row -> {
          long id = row.getLong(0);
          List<Row> pieces = new ArrayList<>();
          if (hasColumns) {
            pieces.add(piece(base + ROWS, id, 0, row.getAs(1)));
          }
          List<Long> positions = row.getList(2);
          for (int split = 0; split < positions.size(); split++) {
            if (positions.get(split) >= 0) {
              pieces.add(
                  piece(
                      base + SPLIT + split,
                      positions.get(split),
                      0,
                      new Packer().add(id, idBytes).take()));
            }
          }
          return pieces.iterator();
        };
    return table
        .rows()
        .select(NumberedTable.ID, RowEncoder.PACKED, NumberedTable.POSITIONS)
        .flatMap(cut, Encoders.row(SCHEMA));
  }

  /**
   * Adds the id and the times of the node at one end, or nulls. An integer meets a text by its
   * digits.
   */
  private static Dataset<Row> join(Dataset<Row> edges, String end, NumberedTable table) {
    Dataset<Row> nodes =
        table
            .rows()
            .select(
                functions.col(RowEncoder.FIRST).as("key"),
                functions.col(NumberedTable.ID).as(end + NumberedTable.ID),
                functions.col(NumberedTable.BESIDE).as(end + NumberedTable.BESIDE));
    Column given = functions.col(end);
    Column key = functions.col("key");
    boolean alike =
        edges.schema().apply(end).dataType().equals(nodes.schema().apply("key").dataType());
    return edges
        .join(
            nodes,
            alike ? given.equalTo(key) : given.cast("string").equalTo(key.cast("string")),
            "left")
        .drop("key");
  }

  private static Row piece(int section, long major, long minor, byte[] packed) {
    return RowFactory.create(section, major, minor, packed);
  }

  private record EdgeCutter(
      String place, String sourceType, String destinationType, int base, boolean outEdges)
      implements FlatMapFunction<Row, Row> {
    @Override
    public Iterator<Row> call(Row edge) {
      long id = edge.getAs(NumberedTable.ID);
      long source = node(edge, RowEncoder.FIRST, sourceType);
      long destination = node(edge, RowEncoder.SECOND, destinationType);
      List<Row> pieces = new ArrayList<>();
      pieces.add(
          piece(
              base + ENDS,
              id,
              0,
              new Packer().add(source, Integer.BYTES).add(destination, Integer.BYTES).take()));
      pieces.add(piece(base + IN, destination, id, toward(edge, RowEncoder.FIRST, source)));
      if (outEdges) {
        pieces.add(piece(base + OUT, source, id, toward(edge, RowEncoder.SECOND, destination)));
      }
      return pieces.iterator();
    }

    private long node(Row edge, String end, String type) {
      Long id = edge.getAs(end + NumberedTable.ID);
      if (id == null) {
        throw new GraphFluxException(
            place
                + ", row "
                + Messages.quote(edge.getAs(RowEncoder.FIRST))
                + " to "
                + Messages.quote(edge.getAs(RowEncoder.SECOND))
                + ": node "
                + Messages.quote(edge.getAs(end))
                + " is not in the node table "
                + Messages.quote(type)
                + ". Add it there, or drop such edges with a left_semi join.");
      }
      return id;
    }

    private static byte[] toward(Row edge, String end, long neighbor) {
      return new Packer()
          .add(neighbor, Integer.BYTES)
          .add(edge.<byte[]>getAs(NumberedTable.BESIDE))
          .add(edge.<byte[]>getAs(end + NumberedTable.BESIDE))
          .take();
    }
  }
}
