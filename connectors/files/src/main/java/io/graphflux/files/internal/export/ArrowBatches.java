package io.graphflux.files.internal.export;

import io.graphflux.frame.ColumnType;
import io.graphflux.frame.ElementType;
import io.graphflux.frame.internal.ArrowFields;
import java.io.IOException;
import java.util.List;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.vector.BaseIntVector;
import org.apache.arrow.vector.BitVector;
import org.apache.arrow.vector.FieldVector;
import org.apache.arrow.vector.FloatingPointVector;
import org.apache.arrow.vector.VarCharVector;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.complex.ListVector;
import org.apache.arrow.vector.ipc.ArrowReader;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.apache.arrow.vector.types.pojo.Field;
import org.apache.arrow.vector.types.pojo.FieldType;
import org.apache.arrow.vector.types.pojo.Schema;

/**
 * A table's rows, a few at a time, in the Arrow types that Parquet's readers all know: 16-bit
 * floats are widened, and a tensor is one flat list.
 */
final class ArrowBatches extends ArrowReader {
  private static final int MOST_ROWS = 2048;
  private static final long MOST_BYTES = 8 << 20;

  private final List<TableColumn> columns;
  private final long rows;
  private long next;

  ArrowBatches(BufferAllocator allocator, List<TableColumn> columns, long rows) {
    super(allocator);
    this.columns = columns;
    this.rows = rows;
  }

  @Override
  protected Schema readSchema() {
    return new Schema(columns.stream().map(ArrowBatches::field).toList());
  }

  private static Field field(TableColumn column) {
    ArrowType item =
        switch (column.type().element()) {
          case BOOL -> ArrowType.Bool.INSTANCE;
          case FLOAT16, BFLOAT16 -> arrowType(ElementType.FLOAT32);
          default -> arrowType(column.type().element());
        };
    return column.type().shape().isEmpty()
        ? Field.nullable(column.name(), item)
        : new Field(
            column.name(),
            FieldType.nullable(ArrowType.List.INSTANCE),
            List.of(Field.nullable("item", item)));
  }

  private static ArrowType arrowType(ElementType element) {
    return ArrowFields.toField("item", ColumnType.of(element)).getType();
  }

  @Override
  public boolean loadNextBatch() throws IOException {
    VectorSchemaRoot batch = getVectorSchemaRoot();
    // The consumer may still hold the last batch's buffers.
    batch.allocateNew();
    int count = 0;
    for (long bytes = 0; next < rows && count < MOST_ROWS && bytes < MOST_BYTES; next++, count++) {
      for (int i = 0; i < columns.size(); i++) {
        bytes += put(columns.get(i), batch.getVector(i), count);
      }
    }
    batch.setRowCount(count);
    return count > 0;
  }

  /** Copies the next row's value, and gives its size. */
  private int put(TableColumn column, FieldVector vector, int at) {
    if (vector instanceof VarCharVector texts) {
      byte[] text = column.utf8(next);
      texts.setSafe(at, text);
      return text.length;
    }
    if (vector instanceof ListVector lists) {
      int start = lists.startNewValue(at);
      for (int item = 0; item < column.type().width(); item++) {
        putNumber(column, item, lists.getDataVector(), start + item);
      }
      lists.endValue(at, column.type().width());
    } else {
      putNumber(column, 0, vector, at);
    }
    return column.type().rowBytes();
  }

  private void putNumber(TableColumn column, int item, FieldVector vector, int at) {
    if (vector instanceof FloatingPointVector floats) {
      floats.setSafeWithPossibleTruncate(at, column.real(next, item));
    } else if (vector instanceof BitVector bits) {
      bits.setSafe(at, (int) column.whole(next, item));
    } else {
      ((BaseIntVector) vector).setWithPossibleTruncate(at, column.whole(next, item));
    }
  }

  @Override
  public long bytesRead() {
    return 0;
  }

  @Override
  protected void closeReadSource() {}
}
