package io.graphflux.spark.internal;

import io.graphflux.GraphFluxException;
import io.graphflux.files.internal.Splits;
import io.graphflux.frame.ColumnType;
import io.graphflux.graph.TypeInfo;
import io.graphflux.graph.internal.NodeSet;
import io.graphflux.graph.internal.Part;
import io.graphflux.internal.Messages;
import io.graphflux.shard.internal.ShardLayout;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Consumer;
import org.apache.spark.api.java.JavaRDD;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.RowFactory;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.storage.StorageLevel;

/**
 * A table whose rows have their ids, kept on the executors' disks. The rows are sorted by all that
 * tells them apart, so a partition that is made again gets the same ids. The driver holds only each
 * partition's counts.
 *
 * @param rows an encoded row's keys and packed values, and the columns named here
 */
record NumberedTable(TableRoles roles, TypeInfo info, Dataset<Row> rows) {
  static final String ID = "id";

  /** What a shard keeps beside each edge: its weights, times and splits, or a neighbour's times. */
  static final String BESIDE = "beside";

  /** The row's position in each of the table's splits, or -1. */
  static final String POSITIONS = "positions";

  static final String UNSTABLE =
      "A DataFrame must give the same rows each time that it is read: write it out first";

  /** The counts of rows, splits and missing values in one partition, or in several. */
  private static final class Tally implements Serializable {
    private static final long serialVersionUID = 1L;
    private final String place;
    private final TreeMap<String, Long> splits = new TreeMap<>();
    private final TreeMap<Integer, Long> gaps = new TreeMap<>();
    private long rows;

    Tally(String place) {
      this.place = place;
    }

    void add(Row row) {
      rows++;
      row.<String>getList(row.fieldIndex(RowEncoder.SPLITS)).forEach(name -> addToSplit(name, 1));
      row.<Integer>getList(row.fieldIndex(RowEncoder.GAPS))
          .forEach(column -> gaps.merge(column, 1L, Long::sum));
    }

    Tally add(Tally other) {
      rows += other.rows;
      other.splits.forEach(this::addToSplit);
      other.gaps.forEach((column, count) -> gaps.merge(column, count, Long::sum));
      return this;
    }

    private void addToSplit(String name, long count) {
      splits.merge(name, count, Long::sum);
      if (splits.size() > Splits.MOST_SPLITS) {
        throw new GraphFluxException(
            place + " names more than " + Splits.MOST_SPLITS + " splits. Check splitColumn().");
      }
    }
  }

  static NumberedTable of(BoundTable table, Consumer<String> notices) {
    Map<String, StoredColumn> columns = table.survey();
    Dataset<Row> encoded = RowEncoder.encode(table, columns.values());
    // A node's key decides, and leaving its values out keeps them from the driver's sample of the
    // order.
    String[] ties =
        table.roles.isOfNodes()
            ? new String[] {RowEncoder.FIRST}
            : new String[] {
              RowEncoder.SECOND, RowEncoder.FIRST, RowEncoder.PACKED, RowEncoder.SPLITS
            };
    JavaRDD<Row> sorted = encoded.orderBy(RowEncoder.ORDER, ties).javaRDD();
    String place = table.roles.place();
    Tally total = new Tally(place);
    table.masks.keySet().forEach(name -> total.addToSplit(name, 0));
    List<Tally> starts = new ArrayList<>();
    for (Tally partition : sorted.mapPartitions(rows -> count(place, rows)).collect()) {
      starts.add(new Tally(place).add(total));
      total.add(partition);
    }
    if (table.roles.isOfNodes() && total.rows > NodeSet.MOST_NODES) {
      throw new GraphFluxException(
          place
              + " has more than "
              + Messages.count(NodeSet.MOST_NODES)
              + " rows. Divide it into several node types.");
    }
    List<String> names = List.copyOf(columns.keySet());
    total.gaps.forEach(
        (column, count) ->
            notices.accept(
                table.roles.place(names.get(column))
                    + ": "
                    + Messages.count(count)
                    + " rows have missing values, which are NaN, -1, false or empty."));
    Map<String, ColumnType> types = new LinkedHashMap<>();
    columns.forEach((name, column) -> types.put(name, column.type()));
    TypeInfo info = new TypeInfo(total.rows, types, total.splits);
    StructType schema =
        new StructType()
            .add(ID, DataTypes.LongType, false)
            .add(encoded.schema().apply(RowEncoder.FIRST))
            .add(encoded.schema().apply(RowEncoder.SECOND))
            .add(RowEncoder.PACKED, DataTypes.BinaryType)
            .add(BESIDE, DataTypes.BinaryType)
            .add(POSITIONS, DataTypes.createArrayType(DataTypes.LongType));
    Numbering numbering = Numbering.of(table.roles.isOfNodes(), info, starts);
    return new NumberedTable(
        table.roles,
        info,
        encoded
            .sparkSession()
            .createDataFrame(sorted.mapPartitionsWithIndex(numbering::number, false), schema)
            .persist(StorageLevel.DISK_ONLY()));
  }

  private static Iterator<Tally> count(String place, Iterator<Row> rows) {
    Tally tally = new Tally(place);
    rows.forEachRemaining(tally::add);
    return List.of(tally).iterator();
  }

  /**
   * @param beside the positions of the columns that are also kept beside edges
   */
  private record Numbering(
      List<Tally> starts, List<String> splits, int[] sizes, int[] beside, boolean marksSplits)
      implements Serializable {
    static Numbering of(boolean nodes, TypeInfo info, List<Tally> starts) {
      List<String> names = List.copyOf(info.columns().keySet());
      return new Numbering(
          starts,
          List.copyOf(info.splits().keySet()),
          info.columns().values().stream().mapToInt(ColumnType::rowBytes).toArray(),
          (nodes ? ShardLayout.neighborTimes(info) : ShardLayout.drawColumns(info))
              .stream().mapToInt(names::indexOf).toArray(),
          !nodes);
    }

    Iterator<Row> number(int partition, Iterator<Row> rows) {
      Tally start = starts.get(partition);
      long[] nextInSplit =
          splits.stream().mapToLong(name -> start.splits.getOrDefault(name, 0L)).toArray();
      return new Iterator<>() {
        private final Packer packer = new Packer();
        private long nextId = start.rows;

        @Override
        public boolean hasNext() {
          return rows.hasNext();
        }

        @Override
        public Row next() {
          Row row = rows.next();
          byte[] packed = row.getAs(RowEncoder.PACKED);
          byte[][] cells = Packer.unpack(packed, sizes);
          Arrays.stream(beside).forEach(column -> packer.add(cells[column]));
          List<String> own = row.getList(row.fieldIndex(RowEncoder.SPLITS));
          long[] positions = new long[nextInSplit.length];
          for (int i = 0; i < positions.length; i++) {
            positions[i] = own.contains(splits.get(i)) ? nextInSplit[i]++ : -1;
            if (marksSplits) {
              packer.add(positions[i] < 0 ? 0 : 1, 1);
            }
          }
          return RowFactory.create(
              nextId++,
              row.getAs(RowEncoder.FIRST),
              row.getAs(RowEncoder.SECOND),
              packed,
              packer.take(),
              positions);
        }
      };
    }
  }

  Part part() {
    return roles.part;
  }
}
