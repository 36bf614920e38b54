package io.graphflux.files.internal.tu;

import io.graphflux.GraphFluxException;
import io.graphflux.files.internal.Scratch;
import io.graphflux.files.internal.Spill;
import io.graphflux.files.internal.numbered.NumberMatrix;
import io.graphflux.frame.Column;
import io.graphflux.frame.ColumnType;
import io.graphflux.frame.ElementType;
import io.graphflux.internal.Messages;
import java.util.ArrayList;
import java.util.List;
import java.util.LongSummaryStatistics;
import java.util.Optional;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;

/** Makes one float32 vector of attributes and then one-hot labels, as PyG does. */
final class TuFeatures {
  private TuFeatures() {}

  /** A column of labels takes a place for each value from its least to its greatest. */
  private record OneHot(NumberMatrix labels, int column, long least, int width) {
    static OneHot of(NumberMatrix labels, int column, long count, int room) {
      LongSummaryStatistics range =
          LongStream.range(0, count).map(row -> (long) labels.get(row, column)).summaryStatistics();
      if (range.getMax() - range.getMin() >= room) {
        throw new GraphFluxException(
            labels.file()
                + ", column "
                + (column + 1)
                + ": labels from "
                + range.getMin()
                + " to "
                + range.getMax()
                + " make a one-hot vector of more than "
                + Messages.count(NumberMatrix.MOST_CLASSES)
                + " values. Number them without gaps, or make them attributes.");
      }
      return new OneHot(
          labels, column, range.getMin(), (int) (range.getMax() - range.getMin() + 1));
    }

    void write(long row, Spill to) {
      long hot = (long) labels.get(row, column) - least;
      for (int i = 0; i < width; i++) {
        to.addFloat(i == hot ? 1 : 0);
      }
    }
  }

  static Optional<Column> join(
      @Nullable NumberMatrix attributes,
      @Nullable NumberMatrix labels,
      long count,
      Scratch scratch) {
    if (count == 0 || (attributes == null && labels == null)) {
      return Optional.empty();
    }
    List<OneHot> parts = new ArrayList<>();
    int width = 0;
    for (int column = 0; labels != null && column < labels.width(); column++) {
      parts.add(OneHot.of(labels, column, count, NumberMatrix.MOST_CLASSES - width));
      width += parts.get(column).width();
    }
    Spill values = new Spill(scratch);
    for (long row = 0; row < count; row++) {
      for (int column = 0; attributes != null && column < attributes.width(); column++) {
        values.addFloat((float) attributes.get(row, column));
      }
      for (OneHot part : parts) {
        part.write(row, values);
      }
    }
    ColumnType type =
        ColumnType.of(ElementType.FLOAT32, width + (attributes == null ? 0 : attributes.width()));
    return Optional.of(scratch.column(type, values.finish(type.rowBytes())));
  }
}
