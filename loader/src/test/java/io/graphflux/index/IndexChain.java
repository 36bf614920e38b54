package io.graphflux.index;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.graphflux.frame.ElementType;
import io.graphflux.internal.Mix;
import java.math.BigInteger;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Random;
import java.util.function.BiFunction;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;

/** A random chain of operations on an index, and on a plain list beside it. */
final class IndexChain<I extends AbstractIndex<I, V>, V> {
  private static final long[] EXTREMES = {
    (1 << 24) + 1,
    Integer.MAX_VALUE - 1,
    Integer.MAX_VALUE,
    Integer.MIN_VALUE,
    1L << 31,
    -(1L << 40),
    (1L << 53) + 1,
    Long.MAX_VALUE,
    Long.MIN_VALUE + 1
  };
  private static final int LARGEST_CACHE = 200;

  private final IndexKind<I, V> kind;
  private final Random random;
  private final List<String> trace = new ArrayList<>();
  private List<Long> values;
  private boolean wide;
  private I index;

  IndexChain(IndexKind<I, V> kind, long seed) {
    this.kind = kind;
    random = new Random(Mix.at(seed, 5));
    index = randomIndex(random.nextInt(12));
    values = index.toList();
    wide = index.type() == ElementType.INT64;
  }

  /** Gives, for each step, its name and what the index then knew. */
  List<String> run(int steps) {
    List<Runnable> operations =
        List.of(
            this::fillCache,
            this::dimResize,
            this::convert,
            this::move,
            this::sort,
            this::sort,
            this::cat,
            this::flip,
            this::select,
            this::narrow,
            this::slice,
            this::mask,
            this::addNumber,
            this::addIndex);
    for (int step = 0; step < steps; step++) {
      try {
        operations.get(random.nextInt(operations.size())).run();
      } catch (AssertionError | RuntimeException e) {
        throw new AssertionError(index + " after " + trace + ": " + e, e);
      }
    }
    return trace;
  }

  private void expect(String name, Supplier<I> operation, List<Long> due) {
    I result = operation.get();
    assertThat(index.toList()).as("the input of " + name).isEqualTo(values);
    assertThat(result.toList()).as(name).isEqualTo(due);
    assertThat(result.type()).as(name).isEqualTo(wide ? ElementType.INT64 : ElementType.INT32);
    kind.checkClaims(result);
    List<I> parts = result.parts();
    parts.forEach(kind::checkClaims);
    assertThat(parts.stream().flatMap(part -> part.toList().stream()).toList()).isEqualTo(due);
    index = result;
    values = due;
    trace.add(name + ": " + describe(result) + result.hasIndptr());
  }

  private void refuse(String name, Supplier<I> operation) {
    assertThatThrownBy(operation::get, name)
        .isInstanceOf(IllegalArgumentException.class)
        .hasMessageNotContaining("\n");
    trace.add(name + " refused: ");
  }

  private String describe(I each) {
    return each.toList() + " " + each.type() + " " + each.dimSize() + " " + each.isSorted() + " ";
  }

  private void fillCache() {
    if (values.stream().anyMatch(value -> value < 0 || value == Long.MAX_VALUE)) {
      refuse("fillCache", index::fillCache);
    } else if (!index.isSorted()
        || (index.dimSize().orElse(0) < LARGEST_CACHE
            && values.stream().allMatch(value -> value < LARGEST_CACHE))) {
      expect("fillCache", index::fillCache, values);
      assertThat(index.dimSize()).isPresent();
      assertThat(index.hasIndptr()).isEqualTo(index.isSorted());
    }
  }

  private void dimResize() {
    int size = random.nextInt(30);
    boolean cached = index.hasIndptr();
    if (values.stream().anyMatch(value -> value < 0 || value >= size)) {
      refuse("dimResize", () -> index.dimResize(size));
    } else {
      expect("dimResize", () -> index.dimResize(size), values);
      assertThat(index.dimSize()).hasValue(size);
      assertThat(index.hasIndptr()).isEqualTo(cached);
    }
  }

  private void convert() {
    ElementType type = wide ? ElementType.INT32 : ElementType.INT64;
    if (wide && values.stream().anyMatch(value -> value != value.intValue())) {
      refuse("to", () -> index.to(type));
    } else {
      wide = !wide;
      expect("to", () -> index.to(type), values);
    }
  }

  private void move() {
    String before = describe(index) + index.hasIndptr() + index.parts().size();
    expect("copy", () -> random.nextBoolean() ? index.copy() : kind.roundTrip(index), values);
    assertThat(describe(index) + index.hasIndptr() + index.parts().size()).isEqualTo(before);
  }

  private void sort() {
    boolean descending = random.nextInt(3) == 0;
    Comparator<Long> byValue = Comparator.comparing(position -> values.get(position.intValue()));
    List<Long> order =
        LongStream.range(0, values.size())
            .boxed()
            .sorted(descending ? byValue.reversed() : byValue)
            .toList();
    AbstractIndex.Sorted<I> sorted = descending ? index.sortDescending() : index.sort();
    assertThat(sorted.permutation().toList()).isEqualTo(order);
    kind.checkClaims(sorted.permutation());
    expect("sort", sorted::index, at(order.stream().mapToLong(Long::longValue)));
    assertThat(index.isSorted()).isEqualTo(!descending);
  }

  private void cat() {
    List<I> others =
        IntStream.range(0, random.nextInt(3))
            .mapToObj(i -> randomIndex(random.nextInt(5)))
            .toList();
    List<I> all = Stream.concat(Stream.of(index), others.stream()).toList();
    wide = all.stream().anyMatch(part -> part.type() == ElementType.INT64);
    expect(
        "cat",
        () -> index.cat(others),
        all.stream().flatMap(part -> part.toList().stream()).toList());
    assertThat(index.parts().stream().map(this::describe).toList())
        .isEqualTo(all.stream().map(this::describe).toList());
  }

  private void flip() {
    expect(
        "flip",
        index::flip,
        at(LongStream.range(0, values.size()).map(i -> values.size() - 1 - i)));
  }

  private void select() {
    int size = values.size();
    if (random.nextBoolean()) {
      long[] positions = random.longs(random.nextInt(9), -size - 1, size + 1).toArray();
      if (Arrays.stream(positions).allMatch(position -> position >= -size && position < size)) {
        expect(
            "take",
            () -> index.take(positions),
            at(Arrays.stream(positions).map(position -> (position + size) % size)));
      } else {
        refuse("take", () -> index.take(positions));
      }
      return;
    }
    I positions = randomIndex(random.nextInt(6), size + 1);
    if (positions.toList().stream().allMatch(position -> position >= 0 && position < size)) {
      expect(
          "indexSelect",
          () -> index.indexSelect(positions),
          at(Arrays.stream(positions.toArray())));
    } else {
      refuse("indexSelect", () -> index.indexSelect(positions));
    }
  }

  private void narrow() {
    int size = values.size();
    int start = random.nextInt(-size - 1, size + 2);
    int first = start < 0 ? start + size : start;
    int count = random.nextInt(-1, size + 1);
    if (first < 0 || count < 0 || first + count > size) {
      refuse("narrow", () -> index.narrow(start, count));
    } else {
      expect("narrow", () -> index.narrow(start, count), values.subList(first, first + count));
    }
  }

  private void slice() {
    int size = values.size();
    long start = random.nextInt(3) == 0 ? Long.MIN_VALUE : random.nextInt(-size - 2, size / 2 + 1);
    long stop = random.nextInt(3) == 0 ? Long.MAX_VALUE : random.nextInt(-size / 2 - 1, size + 3);
    long step = random.nextInt(9) == 0 ? Long.MAX_VALUE : random.nextInt(1, 4);
    long first = Math.max(0, start < 0 ? start + size : start);
    long end = stop < 0 ? stop + size : stop;
    expect(
        "slice",
        () -> index.slice(start, stop, step),
        at(
            LongStream.range(0, size)
                .filter(i -> i >= first && i < end && (i - first) % step == 0)));
  }

  private void mask() {
    boolean[] keep = new boolean[values.size()];
    IntStream.range(0, keep.length).forEach(i -> keep[i] = random.nextInt(4) > 0);
    expect(
        "mask",
        () -> index.mask(kind.bools(keep)),
        at(LongStream.range(0, keep.length).filter(i -> keep[(int) i])));
  }

  private void addNumber() {
    long number = number(9);
    long multiplier = random.nextInt(-2, 4);
    boolean add = random.nextBoolean();
    expectSum(
        "add number",
        () -> add ? index.add(number, multiplier) : index.sub(number, -multiplier),
        List.of(number),
        multiplier,
        wide);
  }

  private void addIndex() {
    I other = randomIndex(random.nextInt(4) == 0 ? random.nextInt(4) : values.size());
    long multiplier = random.nextInt(12) == 0 ? number(1) * (1L << 20) + 1 : random.nextInt(-2, 4);
    boolean add = random.nextBoolean();
    Supplier<I> operation =
        () -> add ? index.add(other, multiplier) : index.sub(other, -multiplier);
    if (other.length() != values.size() && other.length() != 1 && values.size() != 1) {
      refuse("add other length", operation);
    } else {
      expectSum(
          "add index",
          operation,
          other.toList(),
          multiplier,
          wide || other.type() == ElementType.INT64);
    }
  }

  private void expectSum(
      String name, Supplier<I> operation, List<Long> other, long multiplier, boolean wideSum) {
    BiFunction<Long, Long, BigInteger> sum =
        (one, another) ->
            BigInteger.valueOf(another)
                .multiply(BigInteger.valueOf(multiplier))
                .add(BigInteger.valueOf(one));
    List<BigInteger> due =
        IntStream.range(0, values.size() == 1 ? other.size() : values.size())
            .mapToObj(i -> sum.apply(values.get(i % values.size()), other.get(i % other.size())))
            .toList();
    // Whether int64 holds the sums is judged from the smallest and largest value of each side.
    if (due.stream().anyMatch(value -> value.bitLength() >= (wideSum ? Long.SIZE : Integer.SIZE))
        || values.stream()
            .anyMatch(
                one ->
                    other.stream()
                        .anyMatch(another -> sum.apply(one, another).bitLength() >= Long.SIZE))) {
      refuse(name, operation);
    } else {
      wide = wideSum;
      expect(name, operation, due.stream().map(BigInteger::longValueExact).toList());
    }
  }

  private List<Long> at(LongStream positions) {
    return positions.mapToObj(position -> values.get((int) position)).toList();
  }

  private long number(int bound) {
    return random.nextInt(6) == 0
        ? EXTREMES[random.nextInt(EXTREMES.length)]
        : random.nextInt(bound);
  }

  private I randomIndex(int length) {
    return randomIndex(length, 9);
  }

  /** It claims some of what is true. */
  private I randomIndex(int length, int bound) {
    boolean extreme = random.nextInt(4) == 0;
    boolean sorted = random.nextBoolean();
    LongStream drawn =
        LongStream.range(0, length).map(i -> extreme ? number(bound) : random.nextInt(bound));
    long[] numbers = (sorted ? drawn.sorted() : drawn).toArray();
    I made =
        kind.of(
            numbers,
            random.nextBoolean()
                || Arrays.stream(numbers).anyMatch(number -> number != (int) number));
    if (random.nextInt(3) > 0
        && Arrays.stream(numbers).allMatch(number -> number >= 0 && number < Long.MAX_VALUE)) {
      made = made.withDimSize(Arrays.stream(numbers).max().orElse(0) + random.nextInt(1, 3));
    }
    made = sorted ? made.markSorted() : made;
    return !extreme && random.nextInt(3) == 0 ? made.fillCache() : made;
  }
}
