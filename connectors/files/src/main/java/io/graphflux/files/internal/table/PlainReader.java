package io.graphflux.files.internal.table;

import io.graphflux.files.internal.ImportJob;
import io.graphflux.files.internal.Spill;
import io.graphflux.files.internal.cell.Inference;
import io.graphflux.files.internal.cell.Numbers;
import io.graphflux.files.internal.cell.TableSource;
import io.graphflux.files.internal.cell.Times;
import io.graphflux.files.internal.cell.TypedText;
import io.graphflux.frame.Column;
import io.graphflux.frame.ColumnType;
import io.graphflux.frame.ElementType;
import io.graphflux.internal.Messages;
import io.graphflux.internal.SettingException;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Keeps a column of no declared type in the one that {@link Inference} finds for all its cells. */
final class PlainReader implements ColumnReader {
  private final ImportJob job;
  private final Inference inference;
  private final TextSpill texts;
  private @Nullable String placeOfText;
  private boolean mayBeDays = true;

  PlainReader(ImportJob job) {
    this.job = job;
    inference = new Inference(job.options());
    texts = new TextSpill(job.scratch());
  }

  @Override
  public void read(TableSource table, int[] columns) {
    String cell = table.value(columns[0]).toString();
    texts.add(cell);
    mayBeDays = mayBeDays && Times.mayBeSpreadsheetDate(cell);
    if (inference.add(cell, table.hasDecimalCommas()) == Inference.Kind.TEXT
        && placeOfText == null) {
      placeOfText = table.place();
    }
  }

  @Override
  public void addMissing() {
    texts.add("");
    inference.add("", false);
  }

  @Override
  public Optional<Column> finish(String place) {
    TextSpill.Cells cells = texts.finish();
    if (cells.bytes().count() == 0) {
      return Optional.empty();
    }
    ColumnType type = inference.typeOfAll();
    Times times = new Times(job.options());
    if (type.element() == ElementType.TEXT) {
      String text = inference.surprisingText().orElse(null);
      if (text != null) {
        job.notice(
            String.format(
                "%s: kept as text, since %s (%s) cannot be stored exactly as a number or a time.",
                place, Messages.quote(text), placeOfText));
      }
      return Optional.of(cells.toColumn());
    }
    if (mayBeDays && cells.count() > 1) {
      job.notice(
          place
              + ": kept as numbers. If they are a spreadsheet's dates, format the cells as dates"
              + " before you save them.");
    }
    try {
      return Optional.of(
          convert(cells, type.timeUnit().isPresent() ? times.type() : type, times, place));
    } catch (SettingException e) {
      job.notice(place + ": kept as text, since a date in it " + e.getMessage() + ".");
      return Optional.of(cells.toColumn());
    }
  }

  private Column convert(TextSpill.Cells cells, ColumnType type, Times times, String place) {
    Spill values = new Spill(job.scratch());
    ElementType element = type.element();
    for (long row = 0; row < cells.count(); row++) {
      String cell = cells.text(row);
      if (Numbers.isMissing(cell)) {
        TypedText.appendMissing(type, values);
      } else if (type.timeUnit().isPresent()) {
        values.addLong(times.parse(cell));
      } else {
        for (String item : type.shape().isEmpty() ? List.of(cell) : Numbers.items(cell)) {
          values.add(TypedText.bits(item, element, true), element.bytes());
        }
      }
    }
    TypedReader.reportMissing(job, place, inference.count(Inference.Kind.MISSING), element);
    return job.scratch().column(type, values.finish(type.rowBytes()));
  }
}
