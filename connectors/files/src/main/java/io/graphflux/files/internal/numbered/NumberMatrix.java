package io.graphflux.files.internal.numbered;

import io.graphflux.files.internal.ImportJob;
import io.graphflux.files.internal.Spill;
import io.graphflux.frame.Column;
import io.graphflux.frame.ColumnType;
import io.graphflux.frame.ElementType;
import io.graphflux.internal.Messages;
import io.graphflux.internal.Setting;
import io.graphflux.memory.internal.Rows;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.SortedSet;
import java.util.TreeSet;
import java.util.function.DoubleToLongFunction;
import java.util.stream.LongStream;

/** A file with equally many numbers on each line, held in scratch space as doubles. */
public final class NumberMatrix {
  /** The most classes, and so the widest one-hot vector, that one label may have. */
  public static final int MOST_CLASSES = 1 << 16;

  private static final int UNLABELLED = -1;

  /** What a file's numbers are, which decides what it may hold. */
  public enum Kind {
    /** A missing one is treated as the import's options say. */
    FEATURES,
    /** A missing one means unlabelled. */
    LABELS,
    /** Whole numbers, with none missing. */
    CATEGORIES
  }

  private final Path file;
  private final ImportJob job;
  private final Rows values;
  private int width;
  private long filled;
  private boolean spelledWhole = true;
  private boolean whole = true;

  /** Reads a file that must have a line for each of {@code count} things, called {@code what}. */
  public NumberMatrix(Path file, Kind kind, long count, String what, ImportJob job) {
    this.file = file;
    this.job = job;
    Spill spill = new Spill(job.scratch());
    long rows = 0;
    try (NumberLines lines = new NumberLines(file, job)) {
      for (; lines.advance(); rows++) {
        width = rows == 0 ? lines.width() : width;
        lines.expect(width);
        for (int column = 0; column < width; column++) {
          spill.addLong(Double.doubleToRawLongBits(read(lines, column, kind)));
        }
      }
    }
    Counts.checkLines(file, rows, count, what);
    if (filled > 0) {
      job.notice(file + ": filled in " + Messages.count(filled) + " empty features.");
    }
    width = Math.max(width, 1);
    values = spill.finish(Long.BYTES);
  }

  private double read(NumberLines lines, int column, Kind kind) {
    double value = kind == Kind.CATEGORIES ? (double) lines.integer(column) : lines.number(column);
    spelledWhole = spelledWhole && lines.isSpelledWhole(column);
    if (spelledWhole) {
      return (double) lines.integer(column);
    }
    whole =
        whole
            && (Double.isNaN(value)
                || (value == Math.rint(value) && Math.abs(value) < NumberLines.EXACT));
    if (kind != Kind.FEATURES || Float.isFinite((float) value)) {
      return value;
    }
    if (!Double.isNaN(value)) {
      throw lines.error(
          column, Messages.quote(lines.cell(column)) + " is not a number that float32 holds");
    }
    filled++;
    return switch (job.options().missingFeatures) {
      case ERROR ->
          throw lines.error(
              column,
              "the feature is empty. Write a number there, or pass "
                  + Setting.MISSING_FEATURES.to("zero or nan"));
      case ZERO -> 0;
      default -> value;
    };
  }

  public Path file() {
    return file;
  }

  public int width() {
    return width;
  }

  public double get(long row, int column) {
    return at(row * width + column);
  }

  private double at(long index) {
    return Double.longBitsToDouble(values.integer(index));
  }

  /** A vector a line: int64 if every number is written as an integer, and otherwise float32. */
  public Column vectors() {
    return features(new int[] {width});
  }

  /** As {@link #vectors}, but a line of one number is a scalar. */
  public Column values() {
    return features(shape());
  }

  private Column features(int[] shape) {
    return spelledWhole
        ? column(ColumnType.of(ElementType.INT64, shape), value -> (long) value)
        : column(
            ColumnType.of(ElementType.FLOAT32, shape),
            value -> Float.floatToRawIntBits((float) value));
  }

  /** The numbers as they are, in float64. */
  public Column target() {
    return column(ColumnType.of(ElementType.FLOAT64, shape()), Double::doubleToLongBits);
  }

  /**
   * Classes 0 to k - 1 in sorted order, with -1 for a missing one; or a target, if some number has
   * a fraction. With {@code numbered}, classes that count from 0 keep their numbers across gaps.
   */
  public Column labels(boolean numbered) {
    if (!whole) {
      return target();
    }
    SortedSet<Long> seen = new TreeSet<>();
    for (long index = 0; index < values.count() && seen.size() <= MOST_CLASSES; index++) {
      if (!Double.isNaN(at(index))) {
        seen.add((long) at(index));
      }
    }
    if (seen.size() > MOST_CLASSES) {
      job.notice(
          file
              + " has more than "
              + Messages.count(MOST_CLASSES)
              + " distinct labels, so they are a regression target.");
      return target();
    }
    long[] classes =
        numbered && !seen.isEmpty() && seen.first() >= 0 && seen.last() < MOST_CLASSES
            ? LongStream.rangeClosed(0, seen.last()).toArray()
            : seen.stream().mapToLong(Long::longValue).toArray();
    return column(
        ColumnType.of(ElementType.INT64, shape())
            .withClasses(Arrays.stream(classes).mapToObj(Long::toString).toList()),
        value -> Double.isNaN(value) ? UNLABELLED : Arrays.binarySearch(classes, (long) value));
  }

  private int[] shape() {
    return width == 1 ? new int[0] : new int[] {width};
  }

  private Column column(ColumnType type, DoubleToLongFunction bits) {
    Spill spill = new Spill(job.scratch());
    for (long index = 0; index < values.count(); index++) {
      spill.add(bits.applyAsLong(at(index)), type.element().bytes());
    }
    return job.scratch().column(type, spill.finish(type.rowBytes()));
  }
}
