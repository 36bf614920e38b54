package io.graphflux.frame;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.graphflux.ArrowValues;
import io.graphflux.Fixtures;
import java.util.stream.IntStream;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.memory.RootAllocator;
import org.apache.arrow.vector.BitVector;
import org.apache.arrow.vector.FieldVector;
import org.apache.arrow.vector.IntVector;
import org.apache.arrow.vector.LargeVarCharVector;
import org.apache.arrow.vector.UInt4Vector;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class ColumnTest {
  private final BufferAllocator allocator = new RootAllocator();

  @AfterEach
  void failOnALeak() {
    allocator.close();
  }

  @ParameterizedTest
  @EnumSource(ElementType.class)
  void everyTypeGoesToArrowAndBack(ElementType element) {
    for (int rows : new int[] {0, 1, 5000}) {
      for (int[] shape : new int[][] {{}, {1}, {2, 3}}) {
        Column column = Fixtures.randomColumn(element, rows, shape);
        try (FieldVector vector = column.toArrow("c", allocator)) {
          assertThat(ArrowValues.of(vector, element)).isEqualTo(ArrowValues.of(column));
          Column back = Column.of(vector);
          assertThat(back.type()).isEqualTo(column.type());
          assertThat(back.contentHash()).isEqualTo(column.contentHash());
        }
      }
    }
  }

  @Test
  void arrowsBitsAndLargeTextsAreConverted() {
    try (BitVector bits = new BitVector("b", allocator);
        LargeVarCharVector texts = new LargeVarCharVector("t", allocator)) {
      IntStream.range(0, 10).forEach(row -> bits.setSafe(row, row % 3 == 0 ? 1 : 0));
      bits.setValueCount(10);
      texts.setSafe(0, "図".getBytes(UTF_8));
      texts.setValueCount(1);

      assertThat(Column.of(bits).type().element()).isEqualTo(ElementType.BOOL);
      assertThat(Column.of(bits).toIntArray()).containsExactly(1, 0, 0, 1, 0, 0, 1, 0, 0, 1);
      assertThat(Column.of(texts).getText(0)).isEqualTo("図");
    }
  }

  @Test
  void nullsAndForeignTypesAreRefusedByName() {
    try (IntVector holes = new IntVector("holes", allocator);
        UInt4Vector unsigned = new UInt4Vector("unsigned", allocator)) {
      holes.setSafe(1, 7);
      holes.setValueCount(2);
      assertThatThrownBy(() -> Column.of(holes)).hasMessageContaining("\"holes\" has nulls");
      assertThatThrownBy(() -> Column.of(unsigned))
          .hasMessageContaining("\"unsigned\" is Arrow's Int(32, false)");
    }
  }

  @Test
  void arraysKeepTheirValuesInRowMajorOrder() {
    assertThat(Column.of(new float[] {1, 2, 3, 4, 5, 6}, 3).getDouble(1, 0)).isEqualTo(4);
    assertThat(Column.of(new double[] {0.1}).getDouble(0)).isEqualTo(0.1);
    assertThat(Column.of(new long[] {Long.MIN_VALUE}).toLongArray())
        .containsExactly(Long.MIN_VALUE);
    assertThat(Column.of(new boolean[] {true, false}).toIntArray()).containsExactly(1, 0);
    assertThat(Column.of(new int[] {7, 8}).buffer().getInt(4)).isEqualTo(8);
  }

  @Test
  void readsOutsideAColumnOrOfAnotherKindThrow() {
    Column pairs = Column.of(new float[4], 2);
    assertThatThrownBy(() -> pairs.getDouble(2, 0)).isInstanceOf(IndexOutOfBoundsException.class);
    assertThatThrownBy(() -> pairs.getDouble(-1, 0)).isInstanceOf(IndexOutOfBoundsException.class);
    assertThatThrownBy(() -> pairs.getDouble(0, 2)).isInstanceOf(IndexOutOfBoundsException.class);
    assertThatThrownBy(() -> pairs.getDouble(0)).hasMessageContaining("which element");
    assertThatThrownBy(() -> pairs.getLong(0, 0)).hasMessageContaining("not integers");
    assertThatThrownBy(() -> pairs.getText(0)).hasMessageContaining("not text");
    assertThatThrownBy(() -> Column.of(new int[5], 2)).hasMessageContaining("whole rows");
    assertThatThrownBy(() -> Column.of(new long[] {1L << 31}).toIntArray())
        .isInstanceOf(ArithmeticException.class);
  }
}
