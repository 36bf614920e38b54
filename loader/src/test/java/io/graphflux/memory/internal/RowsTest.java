package io.graphflux.memory.internal;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Rows in one chunk and in many, of which row r holds 7r. */
class RowsTest {
  private static final int COUNT = 256;

  private static Rows rows(int shift) {
    List<Region> chunks =
        IntStream.range(0, COUNT >> shift)
            .mapToObj(chunk -> Space.COLLECTED.allocate((long) Long.BYTES << shift))
            .toList();
    Rows rows = Rows.mapped(chunks, COUNT, Long.BYTES, shift, null);
    LongStream.range(0, COUNT).forEach(row -> rows.putInteger(row, 7 * row));
    return rows;
  }

  private static long[] gather(Rows rows, RowIds ids) {
    Region target = Space.COLLECTED.allocate((long) ids.size() * Long.BYTES);
    rows.gather(ids, List.of(target));
    return LongStream.range(0, ids.size()).map(i -> target.getLong(i * Long.BYTES)).toArray();
  }

  @ParameterizedTest
  @ValueSource(ints = {3, 8})
  void stretchesOfAnyLengthAreGatheredAcrossChunks(int shift) {
    Rows rows = rows(shift);
    Random random = new Random(shift);
    for (int longest = 1; longest < 40; longest++) {
      int most = longest;
      int[] ids =
          random
              .ints(20, 0, COUNT - most)
              .flatMap(first -> IntStream.rangeClosed(first, first + random.nextInt(most)))
              .toArray();
      long[] expected = IntStream.of(ids).mapToLong(id -> 7L * id).toArray();

      assertThat(gather(rows, new IntList(ids))).isEqualTo(expected);
      assertThat(gather(rows, new LongList(IntStream.of(ids).asLongStream().toArray())))
          .isEqualTo(expected);
    }
  }

  @ParameterizedTest
  @ValueSource(ints = {3, 8})
  void aPairMaySpanTwoChunks(int shift) {
    long[] pairs = new long[6];
    rows(shift).readPairs(new int[] {99, 7, 0, COUNT - 2}, 1, 3, pairs);

    assertThat(pairs).containsExactly(49, 56, 0, 7, 7 * (COUNT - 2), 7 * (COUNT - 1));
  }

  @ParameterizedTest
  @ValueSource(ints = {3, 8})
  void nothingIsReadPastEitherEnd(int shift) {
    Rows rows = rows(shift);
    for (int first : new int[] {-1, COUNT - 39}) {
      assertThatThrownBy(
              () -> gather(rows, new IntList(IntStream.range(first, first + 40).toArray())))
          .isInstanceOf(IndexOutOfBoundsException.class);
      assertThatThrownBy(() -> rows.touch(first, first + 40))
          .isInstanceOf(IndexOutOfBoundsException.class);
    }
    for (int row : new int[] {-1, COUNT - 1}) {
      assertThatThrownBy(() -> rows.readPairs(new int[] {row}, 0, 1, new long[2]))
          .isInstanceOf(IndexOutOfBoundsException.class);
    }
  }
}
