package io.graphflux.spark.internal;

import io.graphflux.GraphFluxException;
import io.graphflux.files.internal.Splits;
import io.graphflux.graph.internal.Names;
import io.graphflux.graph.internal.SplitNames;
import io.graphflux.internal.Messages;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Collectors;
import org.apache.spark.api.java.function.MapFunction;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Encoders;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.RowFactory;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.StructType;
import org.jspecify.annotations.Nullable;

/** Checks a row and packs its values, so that all later steps move bytes. */
record RowEncoder(
    String place,
    List<InputColumn> order,
    List<InputColumn> keys,
    List<CellWriter> writers,
    @Nullable InputColumn split,
    Map<String, InputColumn> masks)
    implements MapFunction<Row, Row> {
  static final String ORDER = "order";

  /** The key, or the source: a long or a text. */
  static final String FIRST = "first";

  /** The key again, or the destination. */
  static final String SECOND = "second";

  static final String PACKED = "packed";

  /** The names of the row's splits. */
  static final String SPLITS = "splits";

  /** The positions of the columns in which a value was filled in. */
  static final String GAPS = "gaps";

  static Dataset<Row> encode(BoundTable table, Collection<StoredColumn> columns) {
    StructType order = new StructType();
    for (InputColumn column : table.order) {
      order =
          order.add("by" + order.size(), table.rows.schema().fields()[column.index()].dataType());
    }
    StructType schema =
        new StructType()
            .add(ORDER, order)
            .add(FIRST, keyType(table.keys.get(0)))
            .add(SECOND, keyType(table.keys.get(table.keys.size() - 1)))
            .add(PACKED, DataTypes.BinaryType)
            .add(SPLITS, DataTypes.createArrayType(DataTypes.StringType))
            .add(GAPS, DataTypes.createArrayType(DataTypes.IntegerType));
    return table.rows.map(
        new RowEncoder(
            table.roles.place(),
            table.order,
            table.keys,
            columns.stream().map(StoredColumn::writer).toList(),
            table.split,
            table.masks),
        Encoders.row(schema));
  }

  private static DataType keyType(InputColumn key) {
    return key.isInteger() ? DataTypes.LongType : DataTypes.StringType;
  }

  @Override
  public Row call(Row row) {
    try {
      Object first = key(keys.get(0), row);
      Object second = key(keys.get(keys.size() - 1), row);
      Packer packed = new Packer();
      List<Integer> gaps = new ArrayList<>();
      for (int i = 0; i < writers.size(); i++) {
        if (!writers.get(i).write(row, packed)) {
          gaps.add(i);
        }
      }
      return RowFactory.create(
          orderOf(row), first, second, packed.take(), splitsOf(row).toArray(), gaps.toArray());
    } catch (BadCell e) {
      String ids =
          keys.stream()
              .map(key -> Messages.quote(InputColumn.spell(key.valueIn(row))))
              .collect(Collectors.joining(" to "));
      throw new GraphFluxException(place + ", row " + ids + ", " + e.getMessage());
    }
  }

  private static Object key(InputColumn column, Row row) {
    Object value = column.valueIn(row);
    if (value != null && column.isInteger()) {
      return CellWriter.whole(column, value);
    }
    String text = InputColumn.spell(value);
    if (text.isEmpty()) {
      throw new BadCell(column, "the id is null or empty. Fill it in, or filter the row out");
    }
    return text;
  }

  private Row orderOf(Row row) {
    for (InputColumn column : order) {
      if (row.isNullAt(column.index())) {
        throw new BadCell(column, "the order is null. Fill it in, or filter the row out");
      }
    }
    return RowFactory.create(order.stream().map(column -> row.get(column.index())).toArray());
  }

  private List<String> splitsOf(Row row) {
    if (split == null) {
      return masks.entrySet().stream()
          .filter(
              mask ->
                  !row.isNullAt(mask.getValue().index())
                      && Splits.isMarked(
                          CellWriter.whole(mask.getValue(), row.get(mask.getValue().index()))))
          .map(Map.Entry::getKey)
          .toList();
    }
    String name = InputColumn.spell(split.valueIn(row)).toLowerCase(Locale.ROOT);
    if (name.isEmpty()) {
      return List.of();
    }
    try {
      Names.checkSplit(name);
    } catch (IllegalArgumentException e) {
      throw new BadCell(split, Messages.clause(e));
    }
    return List.of(SplitNames.ours(name));
  }
}
